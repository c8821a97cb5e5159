package source

import (
	"errors"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// cellReader turns the text of cells into the values that a document would hold.
type cellReader struct {
	limits Limits
	values int // So far, in the whole table.
	line   int
}

var (
	// unrealMember is the start of a struct's member.
	unrealMember = regexp.MustCompile(`^\s*(\w+)\s*=`)

	errBadList = errors.New("the brackets or quotes of the list do not pair up")
)

func (c *cellReader) read(field, cell string, line int) (Node, error) {
	c.line = line
	isList := field == Characters || field == Tags || field == Abilities || strings.HasPrefix(field, Bundles)
	switch {
	case !isList:
		return c.text(cell), nil
	case cell[0] == '[' || cell[0] == '{':
		return c.json(cell)
	case cell[0] == '(':
		value, rest, err := c.parenthesised(cell, 1)
		if err == nil && rest != "" {
			err = errBadList
		}
		return value, err
	default:
		return c.list(cell, field == Abilities), nil
	}
}

func (c *cellReader) node(kind Kind) Node {
	c.values++
	return Node{Kind: kind, Line: c.line}
}

func (c *cellReader) text(text string) Node {
	node := c.node(Text)
	node.Text = text
	return node
}

// list splits at | and line breaks, or in a cell without | also at commas and semicolons.
func (c *cellReader) list(cell string, ofAbilities bool) Node {
	marks := "\n,;"
	if strings.Contains(cell, "|") {
		marks = "\n|"
	}
	list := c.node(List)
	for part := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(marks, r) }) {
		if c.values > c.limits.Values {
			break
		}
		class, montage, paired := strings.Cut(part, "=")
		if !ofAbilities || !paired {
			list.Children = append(list.Children, c.text(Trim(part)))
			continue
		}
		ability := c.node(Map)
		ability.Children = []Node{c.text(Trim(class)), c.text(Trim(montage))}
		ability.Children[0].Key, ability.Children[1].Key = Class, Montage
		list.Children = append(list.Children, ability)
	}
	return list
}

func (c *cellReader) json(cell string) (Node, error) {
	if !jsontext.Value(cell).IsValid() {
		return Node{}, errors.New("the cell begins like JSON but is not valid JSON: write a list as a|b")
	}
	reader := jsonReader{limits: c.limits, line: c.line, values: c.values}
	value, err := reader.read([]byte(cell))
	c.values = reader.values
	return value, err
}

// parenthesised reads Unreal's arrays, ("a","b"), and structs, (Class="a",Montage="b"), from the
// opening bracket that text begins with.
func (c *cellReader) parenthesised(text string, depth int) (value Node, rest string, err error) {
	if depth > c.limits.Depth {
		return Node{}, "", c.limits.tooDeep()
	}
	value, rest = c.node(List), Trim(text[1:])
	for !strings.HasPrefix(rest, ")") {
		if rest == "" || c.values > c.limits.Values {
			return Node{}, "", errBadList
		}
		var key string
		if match := unrealMember.FindStringSubmatch(rest); match != nil {
			value.Kind, key, rest = Map, match[1], Trim(rest[len(match[0]):])
		}
		var child Node
		if child, rest, err = c.element(rest, depth); err != nil {
			return Node{}, "", err
		}
		child.Key = key
		value.Children = append(value.Children, child)
		rest = Trim(strings.TrimPrefix(Trim(rest), ","))
	}
	return value, rest[1:], nil
}

func (c *cellReader) element(text string, depth int) (value Node, rest string, err error) {
	switch {
	case strings.HasPrefix(text, "("):
		return c.parenthesised(text, depth+1)
	case strings.HasPrefix(text, `"`):
		inner, rest, err := unquote(text)
		return c.text(inner), rest, err
	}
	end := strings.IndexAny(text, ",)")
	if end < 0 {
		return Node{}, "", errBadList
	}
	return c.text(Trim(text[:end])), text[end:], nil
}

// unquote reads the string that text begins with. A backslash protects the character after it.
func unquote(text string) (inner, rest string, err error) {
	var out strings.Builder
	for at := 1; at < len(text); at++ {
		if text[at] == '"' {
			return out.String(), text[at+1:], nil
		}
		if text[at] == '\\' && at+1 < len(text) {
			at++
		}
		out.WriteByte(text[at])
	}
	return "", "", errBadList
}
