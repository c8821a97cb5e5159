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

// Report gathers a catalog's faults and warnings. It keeps the first hundred of each and counts the rest.
type Report struct {
	faults, warnings noteList
	warned           map[note]bool
	unknown          []*unknownTitles
}

// Notes adds to a report what is found in one file.
type Notes struct {
	report *Report
	file   file
}

type file struct {
	number int
	name   string // "" if it is the catalog's only file
}

// File returns the notes of the catalog's file with this number. Its messages begin with name, unless that is "".
func (r *Report) File(number int, name string) Notes { return Notes{r, file{number, plain(name)}} }

// Prefix returns how a message about the file begins.
func (n Notes) Prefix() string { return n.file.prefix() }

func (f file) prefix() string {
	if f.name == "" {
		return ""
	}
	return f.name + ": "
}

// Where names a line of the file.
func (n Notes) Where(line int) string { return fmt.Sprintf("%sline %d", n.Prefix(), line) }

// Faultf records a reason to refuse the catalog. Line 0 stands for the file as a whole.
func (n Notes) Faultf(line int, format string, args ...any) {
	n.report.faults.total++
	if len(n.report.faults.listed) < maxListed {
		n.report.faults.listed = append(n.report.faults.listed, note{n.file, line, fmt.Sprintf(format, args...)})
	}
}

// Warnf records something that was ignored, the first time that it is met in the file.
func (n Notes) Warnf(line int, format string, args ...any) {
	r, warning := n.report, note{file: n.file, text: fmt.Sprintf(format, args...)}
	if r.warned[warning] {
		return
	}
	if r.warned == nil {
		r.warned = map[note]bool{}
	}
	r.warned[warning] = true
	r.warnings.total++
	if len(r.warnings.listed) < maxListed {
		warning.line = line
		r.warnings.listed = append(r.warnings.listed, warning)
	}
}

// unknownTitles is a file's unknown columns or keys, which make one warning.
type unknownTitles struct {
	file   file
	line   int
	noun   string
	titles []string
}

// Unknown records a column or a key of an entry that stands for no field. The noun says which it is.
func (n Notes) Unknown(line int, noun, title string) {
	r := n.report
	if len(r.unknown) == 0 || r.unknown[len(r.unknown)-1].file != n.file {
		r.unknown = append(r.unknown, &unknownTitles{file: n.file, line: line, noun: noun})
	}
	last := r.unknown[len(r.unknown)-1]
	last.titles = append(last.titles, title)
}

// Faults returns the faults in the order of their files and lines, and how many there are in all.
func (r *Report) Faults() (listed []string, total int) {
	return r.faults.lines("faults"), r.faults.total
}

// Warnings returns the warnings in the order of their files and lines.
func (r *Report) Warnings() []string {
	all := noteList{slices.Clone(r.warnings.listed), r.warnings.total + len(r.unknown)}
	for _, u := range r.unknown {
		format := "unknown %ss %s are ignored"
		if !slices.ContainsFunc(u.titles, func(title string) bool { return title != u.titles[0] }) {
			format = "unknown %s %s is ignored"
		}
		all.listed = append(all.listed, note{u.file, u.line, fmt.Sprintf(format, u.noun, quoteAll(u.titles))})
	}
	return all.lines("warnings")
}

type note struct {
	file file
	line int
	text string
}

type noteList struct {
	listed []note
	total  int
}

func (n *noteList) lines(plural string) []string {
	slices.SortStableFunc(n.listed, func(a, b note) int { return cmp.Or(a.file.number-b.file.number, a.line-b.line) })
	var lines []string
	for _, note := range n.listed {
		if note.line > 0 {
			note.text = fmt.Sprintf("line %d: %s", note.line, note.text)
		}
		lines = append(lines, note.file.prefix()+note.text)
	}
	if rest := n.total - len(n.listed); rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more %s", rest, plural))
	}
	return lines
}

// quoteAll lists titles for a message, each once.
func quoteAll(titles []string) string {
	var quoted []string
	for i, title := range titles {
		if len(quoted) == maxListed {
			return fmt.Sprintf("%s and %d more", strings.Join(quoted, ", "), len(titles)-i)
		}
		if title != "" && !slices.Contains(quoted, Quote(title)) {
			quoted = append(quoted, Quote(title))
		}
	}
	return cmp.Or(strings.Join(quoted, ", "), "no names")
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
