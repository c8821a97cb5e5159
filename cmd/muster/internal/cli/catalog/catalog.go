// Package catalog is the command muster catalog.
package catalog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/muster/muster/cmd/muster/internal/cli/connect"
	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/internal/plaintext"
)

// Command is muster catalog.
type Command struct {
	Check   checkCommand   `cmd:"" help:"Check a catalog file, without a service."`
	Load    loadCommand    `cmd:"" help:"Store a catalog file in the service, for new lobbies to use."`
	List    listCommand    `cmd:"" help:"List the loaded catalogs, or the characters and items of one."`
	Resolve resolveCommand `cmd:"" help:"Look up a character, its items and its assets."`
}

// File is a catalog as it was read, and what was ignored in it.
type File struct {
	*catalog.Catalog
	Warnings []string
}

// Open reads a file, or standard input for "-". It prints warnings and faults, the faults as JSON if asked.
func Open(std *term.Streams, path string, asJSON bool) (File, error) {
	file, in := File{}, std.In
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return file, err
		}
		defer func() { _ = opened.Close() }() // It was only read.
		in = opened
	}
	data, err := io.ReadAll(io.LimitReader(in, catalog.MaxBytes+1))
	if err != nil {
		return file, err
	}
	file.Catalog, file.Warnings, err = catalog.ParseFile(path, data)
	for _, warning := range file.Warnings {
		fmt.Fprintln(std.Err, plaintext.Line(fmt.Sprintf("muster: %s: warning: %s", path, warning)))
	}
	refusal, refused := errors.AsType[*domain.Refusal](asRefusal(err))
	switch {
	case err == nil:
		return file, nil
	case refused && asJSON:
		return file, errors.Join(term.PrintValue(std.Out, term.RefusalReply{Error: refusal, Warnings: file.Warnings}), term.ErrReported)
	}
	return file, fmt.Errorf("%s: %w", path, asRefusal(err))
}

// asRefusal turns an error of package catalog into the refusal that the service makes of it.
func asRefusal(err error) error {
	if fault, ok := errors.AsType[*catalog.Error](err); ok {
		return &domain.Refusal{Code: domain.Code(fault.Code), Message: fault.Message}
	}
	return err
}

// report prints the catalog's version and size, and the name that it was loaded under, if any.
func (f File) report(std *term.Streams, name string, asJSON bool) error {
	characters, items := len(f.Characters()), len(f.Items())
	if asJSON {
		return term.PrintValue(std.Out, struct {
			OK         bool     `json:"ok"`
			Name       string   `json:"name,omitzero"`
			Version    string   `json:"version"`
			Characters int      `json:"characters"`
			Items      int      `json:"items"`
			Warnings   []string `json:"warnings"`
		}{true, name, f.Version(), characters, items, f.Warnings})
	}
	outcome := term.PaletteFor(std.Out).Green("ok")
	if name != "" {
		outcome += ": loaded as " + plaintext.Line(name)
	}
	_, err := fmt.Fprint(std.Out, outcome, "\n", term.Align([][]string{
		{"version", f.Version()}, {"characters", fmt.Sprint(characters)}, {"items", fmt.Sprint(items)},
	}))
	return err
}

type checkCommand struct {
	File string `arg:"" help:"A YAML, JSON or CSV file; - for standard input."`
	JSON bool   `name:"json" help:"Print JSON."`
}

func (c *checkCommand) Run(std *term.Streams) error {
	file, err := Open(std, c.File, c.JSON)
	if err != nil {
		return err
	}
	return file.report(std, "", c.JSON)
}

type loadCommand struct {
	connect.Flags
	File string `arg:"" help:"A YAML, JSON or CSV file; - for standard input."`
	Name string `default:"default" help:"The name that a create gives to use it."`
}

func (c *loadCommand) Run(ctx context.Context, std *term.Streams) error {
	file, err := Open(std, c.File, c.JSON)
	if err != nil {
		return err
	}
	lobbies, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	defer lobbies.Conn().Close()
	if err := lobbies.LoadCatalog(ctx, c.Name, file.Catalog); err != nil {
		return std.ReportRefusal(c.JSON, err)
	}
	return file.report(std, c.Name, c.JSON)
}
