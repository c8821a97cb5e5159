package replay

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/replay"
)

// Export is muster export.
type Export struct {
	historyFlags
	More []string `arg:"" optional:"" name:"file" help:"With --table, more exported files."`

	Table string `placeholder:"NAME" help:"Write a table as CSV, in place of the records: matches, players or picks."`
	Since string `placeholder:"TIME" help:"With --table, only rows from this date or time on, or from so long ago, such as 24h."`
	Until string `placeholder:"TIME" help:"With --table, only rows before this date or time."`
}

// Help is the longer text of --help.
func (*Export) Help() string {
	return `The output carries each lobby's catalog, so muster replay needs no service to read it.

Examples:

	muster export eu-1 > eu-1.jsonl
	muster export --all --anonymize > store.jsonl
	muster export store.jsonl --lobby eu-1 > eu-1.jsonl
	muster export --table matches --since 2026-01-05 > matches.csv
	muster export --table picks monday.jsonl tuesday.jsonl > picks.csv`
}

// Run writes the records, or a table of them.
func (c *Export) Run(ctx context.Context, std *term.Streams) error {
	switch {
	case c.Table != "":
		return c.writeTable(ctx, std)
	case c.Since != "" || c.Until != "":
		return term.Usagef("--since and --until go with --table, since a history has to be whole to be read")
	case len(c.More) > 0:
		return term.Usagef("name one lobby or file: only --table takes several")
	}
	source, err := c.open(ctx, std, true)
	if err != nil {
		return err
	}
	defer source.close()
	if !term.IsTerminal(std.Out) {
		source.progress.ShowOn(std.Err)
	}
	out := bufio.NewWriterSize(std.Out, 256<<10)
	carried := map[string]bool{}
	err = eachLobby(std, source, func(_ *struct{}, entry replay.Entry) error {
		line, err := exportLine(entry, carried)
		if err != nil {
			return err
		}
		return term.PrintJSON(out, line)
	})
	if flushErr := out.Flush(); flushErr != nil && !errors.Is(err, flushErr) {
		err = errors.Join(err, flushErr)
	}
	if err != nil {
		return err
	}
	if c.All && term.IsTerminal(std.Err) {
		fmt.Fprintf(std.Err, "Exported %s.\n", source.tally())
	}
	return source.finish(std)
}

// exportLine adds a catalog to the first record that uses its version.
func exportLine(entry replay.Entry, carried map[string]bool) ([]byte, error) {
	line := entry.JSON
	if bytes.ContainsAny(line, "\r\n") { // In JSON these can only be white space.
		line = bytes.Join(bytes.FieldsFunc(line, func(r rune) bool { return r == '\r' || r == '\n' }), nil)
	}
	if entry.Catalog == nil || carried[entry.Catalog.Version()] {
		return line, nil
	}
	carried[entry.Catalog.Version()] = true
	document, err := entry.Catalog.MarshalJSON()
	return slices.Concat(line[:len(line)-1], []byte(`,"catalog":`), document, []byte("}")), err
}
