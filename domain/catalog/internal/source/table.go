package source

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// readTable reads CSV as a list with one map a row. Faults of single rows and columns go to notes,
// and the reading goes on.
func readTable(text []byte, limits Limits, columns *Columns, notes Notes) (Node, error) {
	h := findHeader(string(text), columns)
	if err := h.check(); err != nil {
		return Node{}, err
	}
	columns.noteUse(h.titles)
	h.review(notes)
	t := table{header: h, report: notes, cells: cellReader{limits: limits}}
	return t.rows(limits)
}

type table struct {
	header
	report Notes
	cells  cellReader
}

func (t *table) rows(limits Limits) (Node, error) {
	rows := Node{Kind: List, Line: t.line}
	for count := 0; t.body.rest != ""; {
		line := t.body.line
		cells, err := t.body.next()
		switch {
		case err != nil:
			t.report.Faultf(line, "%v", err)
		case t.isFiller(cells, line):
			continue
		case count == 0 && namesTypes(cells):
			t.report.Warnf(line, "the row gives the types of the columns, and is ignored")
			continue
		case count > 0 && t.isTotal(cells):
			t.report.Warnf(line, "the row is a total, and is ignored")
			continue
		default:
			rows.Children = append(rows.Children, t.row(cells, line))
		}
		count++
		if count > limits.Rows {
			return Node{}, LimitError(fmt.Sprintf("the catalog has more than the limit of %d entries", limits.Rows))
		}
		if t.cells.values > limits.Values {
			return Node{}, limits.tooManyValues()
		}
	}
	return rows, nil
}

// isFiller says whether a row is empty, a comment, the header again or the end of a Markdown code block.
func (t *table) isFiller(cells []string, line int) bool {
	if !strings.HasPrefix(cells[0], "#") {
		return !slices.ContainsFunc(cells, isFilled) || slices.Equal(cells, []string{"```"}) || slices.EqualFunc(cells, t.titles, strings.EqualFold)
	}
	if slices.ContainsFunc(cells[1:], isFilled) {
		t.report.Warnf(line, "rows that begin with # are comments, and are ignored")
	}
	return true
}

var totalLabel = regexp.MustCompile(`(?i)^(?:grand |sub)?totals?:?$`)

// isTotal says whether a row is a spreadsheet's sum: a label such as Total, and values only in columns that are not read.
func (t *table) isTotal(cells []string) bool {
	if len(cells) > len(t.fields) || !totalLabel.MatchString(cells[0]) {
		return false
	}
	for i := 1; i < len(cells); i++ {
		if cells[i] != "" && len(t.fields[i]) > 0 {
			return false
		}
	}
	return slices.ContainsFunc(cells[1:], isFilled)
}

var typeName = regexp.MustCompile(`(?i)^(?:string|str|text|int|integer|long|float|double|number|bool|boolean)(?:\[\]|array)?$`)

// namesTypes says whether a row is like string,int,bool, which many games' tables have under their header.
func namesTypes(cells []string) bool {
	filled := slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return cell == "" })
	return len(filled) > 1 && !slices.ContainsFunc(filled, func(cell string) bool { return !typeName.MatchString(cell) })
}

func isFilled(cell string) bool { return cell != "" }

func (t *table) row(cells []string, line int) Node {
	row := Node{Kind: Map, Line: line}
	for i, cell := range cells {
		switch {
		case cell == "":
		case i >= len(t.fields):
			t.report.Faultf(line, "the row has more cells than the header's %d: put quotes around a cell that holds %q",
				len(t.fields), t.body.separator)
			return row
		case t.titles[i] == "":
			t.cells.values++
			t.report.Warnf(line, "column %d has no header, and is ignored", i+1)
		default:
			for _, field := range t.fields[i] {
				if value, err := t.cells.read(field, cell, line); err != nil {
					t.report.Faultf(line, "column %s: %v", Quote(t.titles[i]), err)
				} else {
					row.Children = append(row.Children, t.value(i, field, value, &t.cells))
				}
			}
		}
	}
	return row
}
