package source

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	separators = ",;\t|"

	// maxTitleLines is how many lines with text may stand above the header.
	maxTitleLines = 100
	// maxHeaderBytes bounds each try at reading a line as the header.
	maxHeaderBytes = 32 << 10
)

// header is a row that may name a table's columns.
type header struct {
	binding
	line int
	body rowScanner // What follows.
}

// findHeader returns the row, under any separator, that is most like a header. One with both an id and an index
// ends the search.
func findHeader(text string, columns *Columns) header {
	var best header
	candidates := separators
	for line, tried := 1, 0; text != "" && tried <= maxTitleLines && (!best.has(ID) || !best.has(Index)); line++ {
		first, rest, _ := strings.Cut(text, "\n")
		if named, ok := strings.CutPrefix(strings.ToLower(strings.Trim(first, `" `)), "sep="); ok && named != "" {
			candidates = named[:1] + separators
		}
		if strings.Trim(first, separators+`" `) != "" {
			tried++
			for _, separator := range []byte(candidates) {
				if h := readHeader(text, line, separator, columns); slices.Compare(h.likeness(), best.likeness()) > 0 {
					best = h
				}
			}
		}
		text = rest
	}
	return best
}

func readHeader(text string, line int, separator byte, columns *Columns) header {
	sample := text[:min(len(text), maxHeaderBytes)]
	h := header{line: line, body: rowScanner{rest: sample, separator: separator, line: line}}
	titles, err := h.body.next()
	if err != nil || (h.body.rest == "" && len(sample) < len(text)) {
		return header{}
	}
	h.body.rest = text[len(sample)-len(h.body.rest):]
	h.binding = columns.bind(slices.Clone(titles), false)
	return h
}

// likeness ranks rows as headers: first by their id and index columns, then by the columns that hold fields, and
// then by width.
func (h *header) likeness() []int {
	required := 0
	if h.has(ID) {
		required++
		if h.has(Index) {
			required++
		}
	}
	return []int{required, h.known(), len(h.titles)}
}

var number = regexp.MustCompile(`^-?\d+(?:[.,]\d+)?$`)

func (h *header) check() error {
	switch {
	case h.has(ID):
		return nil
	case h.known() == 0 && (h.titles == nil || slices.ContainsFunc(h.titles, number.MatchString)):
		return fmt.Errorf("no header was found: line %d has %s. Add a first row that names the columns, one of them id",
			max(h.line, 1), quoteAll(h.titles))
	}
	return fmt.Errorf("line %d: the table has no id column; %s", h.line, h.howToName("column"))
}

// review reports unknown and repeated columns, and leaves the repeats without a field.
func (h *header) review(notes Notes) {
	first := map[string]int{}
	for i, title := range h.titles {
		if h.isUnknown(i) && title != "" {
			notes.Unknown(h.line, "column", title)
		}
		for _, field := range h.fields[i] {
			if earlier, repeated := first[field]; repeated {
				notes.Faultf(h.line, "columns %d and %d are both %s", earlier+1, i+1, Quote(field))
				h.fields[i] = nil
			} else {
				first[field] = i
			}
		}
	}
}
