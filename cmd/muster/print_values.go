package main

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rivo/uniseg"

	"github.com/muster/muster/internal/plaintext"
	"github.com/muster/muster/internal/strictjson"
)

// These functions show the service's JSON to people. They know no field, so a new one is shown too, and all that
// they return is safe for a terminal.

// bareText matches text that needs no quotes among other values.
var bareText = regexp.MustCompile(`^[^\s\pC\pZ",=\[\]{}]+$`)

func membersOf(value jsontext.Value) strictjson.Object {
	members, _ := strictjson.Parse(value) // Any other value has none.
	return members
}

func itemsOf(value jsontext.Value) []jsontext.Value {
	var items []jsontext.Value
	_ = json.Unmarshal(value, &items) // Any other value has none.
	return items
}

func isEmptyValue(value jsontext.Value) bool {
	return slices.Contains([]string{"", "null", "[]", "{}", `""`}, string(value))
}

// describeValue puts a value on one line, among others.
func describeValue(value jsontext.Value) string {
	switch text, isText := strictjson.Text(value); {
	case isText && bareText.MatchString(text):
		return plaintext.Line(text)
	case value.Kind() == '{':
		return "{" + describePairs(membersOf(value)) + "}"
	case value.Kind() == '[':
		return "[" + describeItems(value) + "]"
	}
	return plaintext.Line(string(value))
}

func describeItems(list jsontext.Value) string {
	var parts []string
	for _, item := range itemsOf(list) {
		parts = append(parts, describeValue(item))
	}
	return strings.Join(parts, ", ")
}

// describePairs gives key=value for each member that is not empty or omitted.
func describePairs(members strictjson.Object, omit ...string) string {
	var parts []string
	for _, member := range members {
		if name := string(member.Name); !isEmptyValue(member.Value) && !slices.Contains(omit, name) {
			parts = append(parts, plaintext.Line(name)+"="+describeValue(member.Value))
		}
	}
	return strings.Join(parts, " ")
}

// describeTyped tells an event, a command or a notification. It leaves all of a lobby's settings to the lobby view.
func describeTyped(value jsontext.Value, omit ...string) string {
	members := membersOf(value)
	if len(membersOf(members.Get("settings"))) == settingsType.NumField() {
		omit = append(omit, "settings")
	}
	return strings.TrimSpace(describeValue(members.Get("type")) + " " + describePairs(members, append(omit, "type")...))
}

// describeCell is describeValue for a value that stands alone.
func describeCell(value jsontext.Value) string {
	switch text, isText := strictjson.Text(value); {
	case isEmptyValue(value):
		return "-"
	case isText:
		return plaintext.Line(text)
	case value.Kind() == '{':
		return describePairs(membersOf(value))
	case value.Kind() == '[':
		return describeItems(value)
	}
	return string(value)
}

// describeObject gives a line to each member, and after them an indented block to each object and list of objects.
func describeObject(object jsontext.Value) string {
	var rows [][]string
	var blocks strings.Builder
	for _, member := range membersOf(object) {
		name, items := plaintext.Line(string(member.Name)), itemsOf(member.Value)
		var block string
		switch cell := describeCell(member.Value); {
		case len(membersOf(member.Value)) > 0:
			block = describeObject(member.Value)
		case len(items) > 0 && items[0].Kind() == '{':
			block = describeTable(items)
		case len(items) > 1 && len(cell) > 80:
			for _, item := range items {
				block += describeCell(item) + "\n"
			}
		default:
			rows = append(rows, []string{name, cell})
			continue
		}
		blocks.WriteString(name + "\n")
		for line := range strings.Lines(block) {
			blocks.WriteString("  " + line)
		}
	}
	return alignRows(rows) + blocks.String()
}

// describeTable gives a row to each object, and a column to each member that any of them fills.
func describeTable(objects []jsontext.Value) string {
	var names, header []string
	members := make([]strictjson.Object, len(objects))
	for i, object := range objects {
		members[i] = membersOf(object)
		for _, member := range members[i] {
			if name := string(member.Name); !isEmptyValue(member.Value) && !slices.Contains(names, name) {
				names, header = append(names, name), append(header, plaintext.Line(strings.ToUpper(name)))
			}
		}
	}
	rows := [][]string{header}
	for _, object := range members {
		row := make([]string, len(names))
		for i, name := range names {
			row[i] = describeCell(object.Get(name))
		}
		rows = append(rows, row)
	}
	return alignRows(rows)
}

// alignRows pads cells by their width on a terminal, which text/tabwriter gets wrong for CJK and emoji.
func alignRows(rows [][]string) string {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	var text strings.Builder
	for _, row := range rows {
		for i, cell := range row {
			if text.WriteString(cell); i < len(row)-1 {
				text.WriteString(strings.Repeat(" ", widths[i]+2-uniseg.StringWidth(cell)))
			}
		}
		text.WriteByte('\n')
	}
	return text.String()
}
