package source

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	maxListed = 100
	maxQuoted = 80
)

// Report gathers a file's faults and warnings. It keeps the first hundred of each and counts the rest.
type Report struct {
	faults, warnings notes
	warned           map[string]bool
}

// Faultf records a reason to refuse the file. Line 0 stands for the file as a whole.
func (r *Report) Faultf(line int, format string, args ...any) {
	r.faults.add(line, format, args)
}

// Warnf records something that was ignored, the first time that it is met.
func (r *Report) Warnf(line int, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if r.warned[text] {
		return
	}
	if r.warned == nil {
		r.warned = map[string]bool{}
	}
	r.warned[text] = true
	r.warnings.add(line, format, args)
}

// Faults returns the faults in the order of their lines, and how many there are in all.
func (r *Report) Faults() (listed []string, total int) {
	return r.faults.lines("faults"), r.faults.total
}

// Warnings returns the warnings in the order of their lines.
func (r *Report) Warnings() []string { return r.warnings.lines("warnings") }

type note struct {
	line int
	text string
}

type notes struct {
	listed []note
	total  int
}

func (n *notes) add(line int, format string, args []any) {
	n.total++
	if len(n.listed) < maxListed {
		n.listed = append(n.listed, note{line, fmt.Sprintf(format, args...)})
	}
}

func (n *notes) lines(plural string) []string {
	slices.SortStableFunc(n.listed, func(a, b note) int { return cmp.Compare(a.line, b.line) })
	var lines []string
	for _, note := range n.listed {
		if note.line > 0 {
			note.text = fmt.Sprintf("line %d: %s", note.line, note.text)
		}
		lines = append(lines, note.text)
	}
	if rest := n.total - len(n.listed); rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more %s", rest, plural))
	}
	return lines
}

// Quote makes a user's text short and safe for a message.
func Quote(text string) string { return strconv.Quote(clip(text, maxQuoted)) }

// plain does the same for a library's message, which may hold parts of the file.
func plain(message string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, clip(message, 2*maxQuoted))
}

func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return strings.ToValidUTF8(text[:size], "") + "…"
}
