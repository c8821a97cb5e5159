// Package plaintext keeps users' text from acting on a terminal.
package plaintext

import (
	"fmt"
	"strings"
	"unicode"
)

// Line writes each control character and direction override in text as a \uXXXX escape, newlines too.
// Inside a JSON string that leaves the value as it was.
func Line[S ~string](text S) string { return escape(string(text), "") }

// Lines is [Line] for text whose newlines and tabs are its own layout, such as indented JSON.
func Lines[S ~string](text S) string { return escape(string(text), "\n\t") }

func escape(text, keep string) string {
	var out strings.Builder
	out.Grow(len(text))
	for _, r := range text {
		acts := unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
		if acts && !strings.ContainsRune(keep, r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
