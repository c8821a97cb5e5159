package main

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"

	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/plaintext"
)

// isTerminal reports whether a reader or writer is a terminal.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// palette colours text if it is true.
type palette bool

// paletteFor has colour only for a terminal, and none under NO_COLOR or TERM=dumb.
func paletteFor(w io.Writer) palette {
	return palette(isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

func (p palette) bold(text string) string   { return p.paint("1", text) }
func (p palette) dim(text string) string    { return p.paint("2", text) }
func (p palette) red(text string) string    { return p.paint("31", text) }
func (p palette) green(text string) string  { return p.paint("32", text) }
func (p palette) yellow(text string) string { return p.paint("33", text) }

func (p palette) paint(code, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// printJSON prints JSON text and a newline, with nothing in it that acts on a terminal.
func printJSON(w io.Writer, data []byte) error {
	_, err := fmt.Fprintln(w, plaintext.Lines(string(data)))
	return err
}

// printValue prints a value as one line of JSON.
func printValue(w io.Writer, value any) error {
	data, err := jsonout.Try(nil, value)
	if err != nil {
		return err
	}
	return printJSON(w, data)
}
