// Package term prints for the commands: JSON, tables, colour, progress, logs and errors.
// It escapes whatever in users' text could act on a terminal.
package term

import (
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/term"

	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/plaintext"
)

// Streams is where a command reads and prints.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Palette colours text. A false Palette leaves text as it is.
type Palette bool

// PaletteFor returns a Palette that colours only for a terminal, and never under NO_COLOR or TERM=dumb.
func PaletteFor(w io.Writer) Palette {
	return Palette(IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
}

// Bold marks a title.
func (p Palette) Bold(text string) string { return p.paint("1", text) }

// Dim marks a detail.
func (p Palette) Dim(text string) string { return p.paint("2", text) }

// Red marks a failure.
func (p Palette) Red(text string) string { return p.paint("31", text) }

// Green marks a success.
func (p Palette) Green(text string) string { return p.paint("32", text) }

// Yellow marks something to notice.
func (p Palette) Yellow(text string) string { return p.paint("33", text) }

func (p Palette) paint(code, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// PrintJSON prints JSON text and a newline, with nothing in it that acts on a terminal.
func PrintJSON(w io.Writer, data []byte) error {
	if slices.ContainsFunc(data, func(b byte) bool { return b < ' ' || b > '~' }) { // Most of an export needs no copy.
		data = []byte(plaintext.Lines(string(data)))
	}
	_, err := fmt.Fprintf(w, "%s\n", data)
	return err
}

// PrintValue prints a value as one line of JSON.
func PrintValue(w io.Writer, value any) error {
	data, err := jsonout.Try(nil, value)
	if err != nil {
		return err
	}
	return PrintJSON(w, data)
}

// Count returns a number with its noun, such as "1 lobby" or "2 lobbies".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
