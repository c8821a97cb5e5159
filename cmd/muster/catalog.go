package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/internal/plaintext"
)

type catalogCommands struct {
	Check   catalogCheckCommand   `cmd:"" help:"Check a catalog file, without a service."`
	Load    catalogLoadCommand    `cmd:"" help:"Store a catalog file in the service, for new lobbies to use."`
	Resolve catalogResolveCommand `cmd:"" help:"Look up a character, its items and its assets."`
}

// catalogFile is a catalog as it was read, and what was ignored in it.
type catalogFile struct {
	*catalog.Catalog
	warnings []string
}

// openCatalog reads a file, or standard input for "-". It prints warnings and faults, the faults as JSON if asked.
func openCatalog(term *terminal, path string, asJSON bool) (catalogFile, error) {
	file, in := catalogFile{}, term.in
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
	file.Catalog, file.warnings, err = catalog.ParseFile(path, data)
	for _, warning := range file.warnings {
		fmt.Fprintln(term.err, plaintext.Line(fmt.Sprintf("muster: %s: warning: %s", path, warning)))
	}
	refusal, refused := errors.AsType[*domain.Refusal](catalogRefusal(err))
	switch {
	case err == nil:
		return file, nil
	case refused && asJSON:
		return file, errors.Join(printValue(term.out, refusalReply{Error: refusal, Warnings: file.warnings}), errReported)
	}
	return file, fmt.Errorf("%s: %w", path, catalogRefusal(err))
}

// catalogRefusal turns an error of package catalog into the refusal that the service makes of it.
func catalogRefusal(err error) error {
	if fault, ok := errors.AsType[*catalog.Error](err); ok {
		return &domain.Refusal{Code: domain.Code(fault.Code), Message: fault.Message}
	}
	return err
}

// report prints the catalog's version and size, and the name that it was loaded under, if any.
func (f catalogFile) report(term *terminal, name string, asJSON bool) error {
	characters, items := len(f.Characters()), len(f.Items())
	if asJSON {
		return printValue(term.out, struct {
			OK         bool     `json:"ok"`
			Name       string   `json:"name,omitzero"`
			Version    string   `json:"version"`
			Characters int      `json:"characters"`
			Items      int      `json:"items"`
			Warnings   []string `json:"warnings"`
		}{true, name, f.Version(), characters, items, f.warnings})
	}
	outcome := paletteFor(term.out).green("ok")
	if name != "" {
		outcome += ": loaded as " + plaintext.Line(name)
	}
	_, err := fmt.Fprint(term.out, outcome, "\n", alignRows([][]string{
		{"version", f.Version()}, {"characters", fmt.Sprint(characters)}, {"items", fmt.Sprint(items)},
	}))
	return err
}

type catalogCheckCommand struct {
	File string `arg:"" help:"A YAML, JSON or CSV file; - for standard input."`
	JSON bool   `name:"json" help:"Print JSON."`
}

func (c *catalogCheckCommand) Run(term *terminal) error {
	file, err := openCatalog(term, c.File, c.JSON)
	if err != nil {
		return err
	}
	return file.report(term, "", c.JSON)
}

type catalogLoadCommand struct {
	clientFlags
	File string `arg:"" help:"A YAML, JSON or CSV file; - for standard input."`
	Name string `default:"default" help:"The name that a create gives to use it."`
}

func (c *catalogLoadCommand) Run(ctx context.Context, term *terminal) error {
	file, err := openCatalog(term, c.File, c.JSON)
	if err != nil {
		return err
	}
	lobbies, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer lobbies.Conn().Close()
	if err := lobbies.LoadCatalog(ctx, c.Name, file.Catalog); err != nil {
		return reportRefusal(term, c.JSON, err)
	}
	return file.report(term, c.Name, c.JSON)
}
