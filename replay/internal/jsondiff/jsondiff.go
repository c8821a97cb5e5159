// Package jsondiff takes JSON values apart in their own order, and finds where two of them differ.
package jsondiff

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Part is a member of an object, or an element of a list, which has no Key.
type Part struct {
	Key   string
	Value jsontext.Value
}

// Split returns the parts of a well-formed object or list. They share its memory.
func Split(value jsontext.Value) []Part {
	kind := value.Kind()
	if kind != '{' && kind != '[' {
		return nil
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true))
	_, _ = dec.ReadToken() // The opening bracket is known to be there.
	var parts []Part
	for {
		var part Part
		if kind == '{' {
			name, err := dec.ReadToken()
			if err != nil || name.Kind() != '"' {
				return parts
			}
			part.Key = name.String()
		} else if dec.PeekKind() == ']' {
			return parts
		}
		inner, err := dec.ReadValue()
		if err != nil {
			return parts
		}
		end := int(dec.InputOffset())
		part.Value = value[end-len(inner) : end : end]
		parts = append(parts, part)
	}
}

// Field returns an object's member, or nil.
func Field(object jsontext.Value, name string) jsontext.Value {
	for _, part := range Split(object) {
		if part.Key == name {
			return part.Value
		}
	}
	return nil
}

// Text returns what a string holds, and any other value as it is written.
func Text(value jsontext.Value) string {
	if text, err := jsontext.AppendUnquote(nil, value); err == nil {
		return string(text)
	}
	return string(value)
}

// Report hears of one difference. A value that only one side has is nil on the other.
type Report func(path []string, before, after jsontext.Value)

// Walk reports the innermost differences between two values that one encoder wrote. A list whose name is in keys
// is compared entry by entry, matched by that field; any other list is compared whole.
func Walk(path []string, before, after jsontext.Value, keys map[string]string, report Report) {
	if bytes.Equal(before, after) {
		return
	}
	key := ""
	if len(path) > 0 {
		key = keys[path[len(path)-1]]
	}
	if kind := before.Kind(); kind != after.Kind() || kind != '{' && (kind != '[' || key == "") {
		report(slices.Clone(path), before, after)
		return
	}
	olds, news := withoutSame(Split(before), Split(after))
	if before.Kind() == '[' {
		keyBy(key, olds)
		keyBy(key, news)
	}
	unmatched := make(map[string]jsontext.Value, len(olds))
	for _, part := range olds {
		unmatched[part.Key] = part.Value
	}
	for _, part := range news {
		Walk(append(path, part.Key), unmatched[part.Key], part.Value, keys, report)
		delete(unmatched, part.Key)
	}
	for _, part := range olds {
		if _, gone := unmatched[part.Key]; gone {
			Walk(append(path, part.Key), part.Value, nil, keys, report)
		}
	}
}

// withoutSame drops the parts that stand unchanged in their place, which in a long list is nearly all of them.
func withoutSame(olds, news []Part) ([]Part, []Part) {
	kept, shared := 0, min(len(olds), len(news))
	for i := range shared {
		if olds[i].Key != news[i].Key || !bytes.Equal(olds[i].Value, news[i].Value) {
			olds[kept], news[kept] = olds[i], news[i]
			kept++
		}
	}
	return slices.Delete(olds, kept, shared), slices.Delete(news, kept, shared)
}

func keyBy(field string, parts []Part) {
	for i, part := range parts {
		parts[i].Key = Text(Field(part.Value, field))
	}
}
