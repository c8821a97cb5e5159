// Package strictjson reads requests, and explains a bad one by naming the field at fault.
//
// It follows json tags. A field is required unless its tag has omitzero, an unknown field is an error,
// and a null member counts as absent.
package strictjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Member is one member of an object. Its bytes are part of the parsed input.
type Member struct {
	Name  []byte
	Value jsontext.Value
}

// Object is the members of a JSON object, in order.
type Object []Member

// Get returns the named member's value, or nil.
func (o Object) Get(name string) jsontext.Value {
	for _, m := range o {
		if string(m.Name) == name {
			return m.Value
		}
	}
	return nil
}

type scanner struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// scan checks that data is one object or array and hands visit each value directly inside it, names included.
func scan(data []byte, visit func(jsontext.Value)) error {
	s := scanners.Get().(*scanner)
	defer scanners.Put(s)
	s.input = *bytes.NewBuffer(data)
	s.decoder.Reset(&s.input)
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	for kind := s.decoder.PeekKind(); kind != '}' && kind != ']'; kind = s.decoder.PeekKind() {
		value, err := s.decoder.ReadValue()
		if err != nil {
			return err
		}
		end := int(s.decoder.InputOffset())
		visit(data[end-len(value) : end : end])
	}
	if _, err := s.decoder.ReadToken(); err != nil {
		return err
	}
	if len(bytes.TrimSpace(data[s.decoder.InputOffset():])) > 0 {
		return errors.New("more text follows the object")
	}
	return nil
}

// Parse splits a JSON object into its members. A leading byte order mark is ignored.
func Parse(data []byte) (Object, error) {
	data = bytes.TrimPrefix(data, []byte("\xef\xbb\xbf"))
	if jsontext.Value(data).Kind() != '{' {
		return nil, errors.New("the body is not a JSON object")
	}
	object, named := make(Object, 0, 6), false
	err := scan(data, func(value jsontext.Value) {
		if named = !named; named {
			object = append(object, Member{Name: unquote(value)})
		} else {
			object[len(object)-1].Value = value
		}
	})
	if err != nil {
		return nil, fmt.Errorf("the body is not valid JSON: %s", describeSyntax(err))
	}
	return object, nil
}

func describeSyntax(err error) string {
	var syntax *jsontext.SyntacticError
	if !errors.As(err, &syntax) {
		return err.Error()
	}
	cause := syntax.Err.Error()
	if errors.Is(err, io.ErrUnexpectedEOF) {
		cause = "it is cut short"
	}
	if field := strings.TrimPrefix(string(syntax.JSONPointer), "/"); field != "" {
		return fmt.Sprintf("%s at byte %d, in field %s", cause, syntax.ByteOffset, Quote(field))
	}
	return fmt.Sprintf("%s at byte %d", cause, syntax.ByteOffset)
}

// unquote returns the text of a valid JSON string.
func unquote(value []byte) []byte {
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, value) // The scanner has checked it.
	return text
}

// Text returns the text of a valid JSON value, if it is a string.
func Text(value []byte) (string, bool) {
	if len(value) < 2 || value[0] != '"' {
		return "", false
	}
	return string(unquote(value)), true
}

// Deeper reports whether data nests objects and arrays more than limit deep. It need not be valid JSON.
func Deeper(data []byte, limit int) bool {
	depth, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '{' || c == '[':
			if depth++; depth > limit {
				return true
			}
		case c == '}' || c == ']':
			depth--
		}
	}
	return false
}
