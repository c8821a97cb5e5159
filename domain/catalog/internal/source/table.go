package source

import (
	"fmt"
	"slices"
	"strings"
)

// Table reads CSV as a list with one map a row. Faults of single rows and columns go to report,
// and the reading goes on.
func Table(text []byte, limits Limits, report *Report) (Node, error) {
	h := findHeader(string(text))
	if err := h.check(); err != nil {
		return Node{}, err
	}
	h.review(report)
	t := table{header: h, report: report, cells: cellReader{limits: limits, unreal: h.fromUnreal()}}
	return t.rows(limits)
}

type table struct {
	header
	report *Report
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

// isFiller says whether a row is empty, a comment or the header again.
func (t *table) isFiller(cells []string, line int) bool {
	if !strings.HasPrefix(cells[0], "#") {
		return !slices.ContainsFunc(cells, isFilled) || slices.EqualFunc(cells, t.titles, strings.EqualFold)
	}
	if slices.ContainsFunc(cells[1:], isFilled) {
		t.report.Warnf(line, "rows that begin with # are comments, and are ignored")
	}
	return true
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
		case t.fields[i] != "":
			value, err := t.cells.read(t.fields[i], cell, line)
			if err != nil {
				t.report.Faultf(line, "column %s: %v", Quote(t.titles[i]), err)
				continue
			}
			value.Key = t.fields[i]
			row.Children = append(row.Children, value)
		}
	}
	return row
}
