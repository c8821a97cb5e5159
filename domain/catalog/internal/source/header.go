package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	separators = ",;\t|"

	// maxTitleLines is how many lines with text may stand above the header.
	maxTitleLines = 100
	// maxHeaderBytes bounds each try at reading a line as the header.
	maxHeaderBytes = 32 << 10
	// unrealRowName heads the first column of a data table that Unreal exports.
	unrealRowName = "---"
)

// header is a row that may name a table's columns.
type header struct {
	line   int
	titles []string
	fields []string   // The Field of each title.
	body   rowScanner // What follows.
}

// IsTable says whether text has a header with an id or an index column among others.
func IsTable(text []byte) bool {
	h := findHeader(string(text))
	return h.score() > 0 && len(h.titles) > 1
}

// findHeader returns the first row that names both required columns, under any separator, or else
// the row that comes closest.
func findHeader(text string) header {
	var best header
	candidates := separators
	for line, tried := 1, 0; text != "" && tried <= maxTitleLines; line++ {
		first, rest, _ := strings.Cut(text, "\n")
		if named, ok := strings.CutPrefix(strings.ToLower(strings.Trim(first, `" `)), "sep="); ok && named != "" {
			candidates = named[:1] + separators
		}
		if strings.Trim(first, separators+`" `) != "" {
			tried++
			for _, separator := range []byte(candidates) {
				if h := readHeader(text, line, separator); h.score() > best.score() {
					best = h
				}
			}
		}
		if best.score() == bothColumns {
			break
		}
		text = rest
	}
	return best
}

func readHeader(text string, line int, separator byte) header {
	sample := text[:min(len(text), maxHeaderBytes)]
	h := header{line: line, body: rowScanner{rest: sample, separator: separator, line: line}}
	titles, err := h.body.next()
	if err != nil || (h.body.rest == "" && len(sample) < len(text)) {
		return header{}
	}
	h.body.rest = text[len(sample)-len(h.body.rest):]
	h.titles = slices.Clone(titles)
	for _, title := range titles {
		h.fields = append(h.fields, Field(title))
	}
	if h.fromUnreal() && !h.has(ID) && h.has(Index) {
		h.fields[0] = ID
	}
	return h
}

func (h *header) fromUnreal() bool { return h.titles[0] == unrealRowName }

func (h *header) has(field string) bool { return slices.Contains(h.fields, field) }

const bothColumns = 2

// score counts the required columns that the row names.
func (h *header) score() int {
	switch id, index := h.has(ID), h.has(Index); {
	case id && index:
		return bothColumns
	case id || index:
		return 1
	default:
		return 0
	}
}

var errNoHeader = errors.New("no header was found: a CSV catalog needs a row that names the columns id and index")

func (h *header) check() error {
	if h.score() == 0 {
		return errNoHeader
	}
	for _, field := range []string{ID, Index} {
		if !h.has(field) {
			return fmt.Errorf("line %d: the header has no %s column", h.line, field)
		}
	}
	return nil
}

// review reports unknown and repeated columns, and leaves them without a field.
func (h *header) review(report *Report) {
	first := map[string]int{}
	for i, field := range h.fields {
		earlier, repeated := first[field]
		switch {
		case field == "" && (h.titles[i] == "" || h.titles[i] == unrealRowName):
		case field == "" || field == Items || field == Montage:
			report.Warnf(h.line, "unknown column %s is ignored", Quote(h.titles[i]))
			h.fields[i] = ""
		case repeated:
			report.Faultf(h.line, "columns %d and %d are both %s", earlier+1, i+1, Quote(field))
			h.fields[i] = ""
		default:
			first[field] = i
		}
	}
}
