package term

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rivo/uniseg"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/plaintext"
	"github.com/muster/muster/internal/strictjson"
)

// These functions show the service's JSON to people. They know no field, so a new one is shown too, and all that
// they return is safe for a terminal.

// bareText matches text that needs no quotes among other values.
var bareText = regexp.MustCompile(`^[^\s\pC\pZ",=\[\]{}]+$`)

// MembersOf returns the members of an object.
func MembersOf(value jsontext.Value) strictjson.Object {
	members, _ := strictjson.Parse(value) // Any other value has none.
	return members
}

// ItemsOf returns the items of a list.
func ItemsOf(value jsontext.Value) []jsontext.Value {
	var items []jsontext.Value
	_ = json.Unmarshal(value, &items) // Any other value has none.
	return items
}

// IsEmpty reports whether a value is absent, null, or an empty list, object or text.
func IsEmpty(value jsontext.Value) bool {
	return slices.Contains([]string{"", "null", "[]", "{}", `""`}, string(value))
}

// describeValue puts a value on one line, among others.
func describeValue(value jsontext.Value) string {
	switch text, isText := strictjson.Text(value); {
	case isText && bareText.MatchString(text):
		return plaintext.Line(text)
	case value.Kind() == '{':
		return "{" + DescribePairs(MembersOf(value)) + "}"
	case value.Kind() == '[':
		return "[" + describeItems(value) + "]"
	}
	return plaintext.Line(string(value))
}

func describeItems(list jsontext.Value) string {
	var parts []string
	for _, item := range ItemsOf(list) {
		parts = append(parts, describeValue(item))
	}
	return strings.Join(parts, ", ")
}

// DescribePairs gives key=value for each member that is not empty or omitted.
func DescribePairs(members strictjson.Object, omit ...string) string {
	var parts []string
	for _, member := range members {
		if name := string(member.Name); !IsEmpty(member.Value) && !slices.Contains(omit, name) {
			parts = append(parts, plaintext.Line(name)+"="+describeValue(member.Value))
		}
	}
	return strings.Join(parts, " ")
}

// DescribeTyped puts an event, a command or a notification on one line. It omits a whole set of settings, which is long.
func DescribeTyped(value jsontext.Value, omit ...string) string {
	members := MembersOf(value)
	if len(MembersOf(members.Get("settings"))) == reflect.TypeFor[domain.Settings]().NumField() {
		omit = append(omit, "settings")
	}
	return strings.TrimSpace(describeValue(members.Get("type")) + " " + DescribePairs(members, append(omit, "type")...))
}

// DescribeCell returns a value that stands alone, so with no quotes or brackets around it.
func DescribeCell(value jsontext.Value) string {
	switch text, isText := strictjson.Text(value); {
	case IsEmpty(value):
		return "-"
	case isText:
		return plaintext.Line(text)
	case value.Kind() == '{':
		return DescribePairs(MembersOf(value))
	case value.Kind() == '[':
		return describeItems(value)
	}
	return string(value)
}

// DescribeObject gives a line to each member, and after them an indented block to each object and list of objects.
func DescribeObject(object jsontext.Value) string {
	var rows [][]string
	var blocks strings.Builder
	for _, member := range MembersOf(object) {
		name, items := plaintext.Line(string(member.Name)), ItemsOf(member.Value)
		var block string
		switch cell := DescribeCell(member.Value); {
		case len(MembersOf(member.Value)) > 0:
			block = DescribeObject(member.Value)
		case len(items) > 0 && items[0].Kind() == '{':
			block = DescribeTable(items)
		case len(items) > 1 && len(cell) > 80:
			for _, item := range items {
				block += DescribeCell(item) + "\n"
			}
		default:
			rows = append(rows, []string{name, cell})
			continue
		}
		blocks.WriteString(name + "\n" + Indent(block))
	}
	return Align(rows) + blocks.String()
}

// Indent puts two spaces before each line.
func Indent(block string) string {
	var text strings.Builder
	for line := range strings.Lines(block) {
		text.WriteString("  " + line)
	}
	return text.String()
}

// DescribeTable gives a row to each object, and a column to each member that any of them fills and omit does not name.
func DescribeTable(objects []jsontext.Value, omit ...string) string {
	var names, header []string
	members := make([]strictjson.Object, len(objects))
	for i, object := range objects {
		members[i] = MembersOf(object)
		for _, member := range members[i] {
			if name := string(member.Name); !IsEmpty(member.Value) && !slices.Contains(names, name) && !slices.Contains(omit, name) {
				names, header = append(names, name), append(header, plaintext.Line(strings.ToUpper(name)))
			}
		}
	}
	rows := [][]string{header}
	for _, object := range members {
		row := make([]string, len(names))
		for i, name := range names {
			row[i] = DescribeCell(object.Get(name))
		}
		rows = append(rows, row)
	}
	return Align(rows)
}

// Align lays rows out in columns, by the width of each cell on a terminal. Table libraries measure a code point at a
// time (text/tabwriter, go-pretty), and so misplace whatever follows an emoji that is made of several.
func Align(rows [][]string) string {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		for i, cell := range row {
			text.WriteString(cell)
			if i < len(row)-1 {
				text.WriteString(strings.Repeat(" ", widths[i]+2-uniseg.StringWidth(cell)))
			}
		}
		text.WriteByte('\n')
	}
	return text.String()
}
