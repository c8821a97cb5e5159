package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/muster/muster/replay"
)

type exportCommand struct {
	historyFlags
}

func (*exportCommand) Help() string {
	return `The output carries each lobby's catalog, so muster replay needs no service to read it.

Examples:

	muster export eu-1 > eu-1.jsonl
	muster export --all --anonymize > store.jsonl
	muster export store.jsonl --lobby eu-1 > eu-1.jsonl`
}

func (c *exportCommand) Run(ctx context.Context, term *terminal) error {
	source, err := c.open(ctx, term, true)
	if err != nil {
		return err
	}
	defer source.close()
	onScreen := isTerminal(term.out)
	if !onScreen {
		source.progress.showOn(term.err)
	}
	out := bufio.NewWriterSize(term.out, 256<<10)
	carried := map[string]bool{}
	err = eachLobby(term, source, func(_ *struct{}, entry replay.Entry) error {
		line, err := exportLine(entry, carried)
		if err != nil {
			return err
		}
		if onScreen {
			return printJSON(out, line)
		}
		_, _ = out.Write(line) // The writer remembers a failure, and gives it for the next byte too.
		return out.WriteByte('\n')
	})
	if flushErr := out.Flush(); flushErr != nil && !errors.Is(err, flushErr) {
		err = errors.Join(err, flushErr)
	}
	if err != nil {
		return err
	}
	if c.All && isTerminal(term.err) {
		fmt.Fprintf(term.err, "Exported %s.\n", source.tally())
	}
	return source.finish(term)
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
