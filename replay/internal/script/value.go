package script

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/strictjson"
	"github.com/muster/muster/internal/textfile"
)

// MaxBytes bounds a file.
const MaxBytes = 8 << 20

// These bound a file with its aliases written out.
const (
	maxValues = 1_000_000
	maxText   = 32 << 20
	maxDepth  = 64
)

type kind int

const (
	null kind = iota
	text
	number
	boolean
	list
	object
)

// Value is a piece of a scenario file, as JSON would hold it.
type Value struct {
	Line int

	kind    kind
	literal string   // of a scalar
	items   []*Value // of a list or an object
	key     string   // under which an object holds it
}

// Fault is something wrong at a line of a file. Line is 0 if it is about the whole file.
type Fault struct {
	Line    int
	Problem string
}

func (f *Fault) Error() string { return f.Problem }

func faultAt(line int, format string, args ...any) error {
	return &Fault{Line: line, Problem: fmt.Sprintf(format, args...)}
}

func (v *Value) get(key string) *Value {
	if i := slices.IndexFunc(v.items, func(item *Value) bool { return item.key == key }); i >= 0 {
		return v.items[i]
	}
	return nil
}

func (v *Value) isScalar() bool { return v.kind == text || v.kind == number || v.kind == boolean }

// String returns the value as JSON.
func (v *Value) String() string { return string(v.appendJSON(nil)) }

func (v *Value) appendJSON(out []byte) []byte {
	switch v.kind {
	case null:
		return append(out, "null"...)
	case text:
		return jsonout.String(out, v.literal)
	case number, boolean:
		return append(out, v.literal...)
	}
	brackets := "[]"
	if v.kind == object {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, item := range v.items {
		if i > 0 {
			out = append(out, ',')
		}
		if v.kind == object {
			out = append(jsonout.String(out, item.key), ':')
		}
		out = item.appendJSON(out)
	}
	return append(out, brackets[1])
}

// documents returns each document of a file that is not empty.
func documents(data []byte) ([]*Value, error) {
	if len(data) > MaxBytes {
		return nil, faultAt(0, "the file is larger than the limit of 8 MiB")
	}
	data, err := textfile.Decode(data)
	if err != nil {
		return nil, faultAt(0, "%v", err)
	}
	var all []*Value
	var c converter
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, syntaxFault(data, err)
		}
		for _, root := range node.Content {
			v, err := c.convert(root, 0)
			if err != nil {
				return nil, err
			}
			if v.kind != null {
				all = append(all, v)
			}
		}
	}
}

var syntaxPattern = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)

// slips are common causes of a syntax error, for which the parser's own words do not help.
var slips = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile("(?m)^```"), "remove the ``` lines of the Markdown block"},
	{regexp.MustCompile(`(?m)^ *\t[ \t]*[^\s#]`), "the line is indented with a tab, and YAML needs spaces"},
	{regexp.MustCompile(`(?m)(^ *-?|^[^#\n]*?:)\x{a0}`), "the line has a no-break space where YAML needs a plain one"},
}

func syntaxFault(data []byte, err error) error {
	for _, slip := range slips {
		if at := slip.pattern.FindIndex(data); at != nil {
			return faultAt(1+bytes.Count(data[:at[0]], []byte("\n")), "this is not valid YAML: %s", slip.cause)
		}
	}
	parts := syntaxPattern.FindStringSubmatch(err.Error())
	line, _ := strconv.Atoi(parts[1]) // 0 if the parser names no line.
	return faultAt(line, "this is not valid YAML: %s", parts[2])
}

type converter struct{ values, text int }

func (c *converter) convert(node *yaml.Node, depth int) (*Value, error) {
	c.values, c.text = c.values+1, c.text+len(node.Value)
	switch {
	case c.values > maxValues || c.text > maxText:
		return nil, faultAt(node.Line, "with its aliases written out, the file passes the limit of %d values or 32 MiB", maxValues)
	case depth > maxDepth:
		return nil, faultAt(node.Line, "this is nested deeper than the limit of %d", maxDepth)
	case node.Kind == yaml.AliasNode:
		v, err := c.convert(node.Alias, depth+1)
		if err == nil {
			v.Line = node.Line
		}
		return v, err
	case node.Kind == yaml.ScalarNode:
		return scalar(node), nil
	}
	v := &Value{Line: node.Line, kind: list}
	for _, child := range node.Content {
		item, err := c.convert(child, depth+1)
		if err != nil {
			return nil, err
		}
		v.items = append(v.items, item)
	}
	if node.Kind == yaml.MappingNode {
		return v, v.pairUp(node)
	}
	return v, nil
}

// pairUp turns a list of keys and values into an object, and takes in the maps under a merge key.
func (v *Value) pairUp(node *yaml.Node) error {
	var merged []*Value
	flat, seen := v.items, map[string]bool{}
	v.kind, v.items = object, nil
	for i := 0; i+1 < len(flat); i += 2 {
		key, item := flat[i], flat[i+1]
		switch isMerge := node.Content[i].Tag == "!!merge"; {
		case isMerge && item.kind == list:
			merged = append(merged, item.items...)
		case isMerge:
			merged = append(merged, item)
		case key.kind == list || key.kind == object:
			return faultAt(key.Line, "a key must be text")
		case seen[key.literal]:
			return faultAt(key.Line, "the key %s is given twice", strictjson.Quote(key.literal))
		default:
			item.key, item.Line, seen[key.literal] = key.literal, key.Line, true
			v.items = append(v.items, item)
		}
	}
	for _, source := range merged {
		if source.kind != object {
			return faultAt(source.Line, "<< takes a map or a list of maps")
		}
		for _, item := range source.items {
			if !seen[item.key] {
				v.items, seen[item.key] = append(v.items, item), true
			}
		}
	}
	return nil
}

// scalar keeps a number's digits. What only YAML takes for something else, such as a date or 007, stays text.
func scalar(node *yaml.Node) *Value {
	v := &Value{Line: node.Line, kind: text, literal: node.Value}
	switch node.ShortTag() {
	case "!!null":
		v.kind = null
	case "!!bool":
		if word := strings.ToLower(node.Value); word == "true" || word == "false" {
			v.kind, v.literal = boolean, word
		}
	case "!!int", "!!float":
		n, err := strconv.ParseFloat(node.Value, 64)
		if asJSON := jsontext.Value(node.Value); asJSON.Kind() == '0' && asJSON.IsValid() {
			v.kind = number
		} else if err == nil && !math.IsInf(n, 0) && !math.IsNaN(n) && node.Value[0] != '0' {
			v.kind, v.literal = number, strconv.FormatFloat(n, 'f', -1, 64)
		}
	}
	return v
}
