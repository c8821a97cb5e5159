package rulings

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"

	"github.com/go-json-experiment/json/jsontext"
)

// Filter takes what a player may not see out of the JSON of one Go type. The nil filter keeps everything.
type Filter struct {
	// fields has the members that a struct keeps. It is nil for a map or a list.
	fields map[string]*Filter
	// seatedOnly marks a field that spectators do not get, and attributes a map that may have private keys.
	seatedOnly, attributes bool
	elements               *Filter
}

// FilterFor returns the filter for JSON of this type. A field without a ruling is taken out.
func FilterFor(t reflect.Type) *Filter {
	switch t.Kind() {
	case reflect.Pointer:
		return FilterFor(t.Elem())
	case reflect.Slice, reflect.Array, reflect.Map:
		if elements := FilterFor(t.Elem()); elements != nil {
			return &Filter{elements: elements}
		}
	case reflect.Struct:
		if fields := fieldsOf(t); len(fields) > 0 && !sightOf(t).whole {
			return structFilter(sightOf(t), fields)
		}
	}
	return nil
}

func structFilter(ruling sight, fields map[string]reflect.Type) *Filter {
	// A call's reply has ok beside the fields of its type.
	f := &Filter{fields: map[string]*Filter{"ok": nil}}
	for name, t := range fields {
		switch {
		case lists(ruling.seated, name):
			f.fields[name] = cmp.Or(FilterFor(t), &Filter{})
			f.fields[name].seatedOnly = true
		case name == "attributes" && lists(ruling.shown, name):
			f.fields[name] = &Filter{attributes: true}
		case lists(ruling.shown, name):
			f.fields[name] = FilterFor(t)
		}
	}
	return f
}

// Apply returns the JSON as a player sees it or, if spectator is set, as a spectator does.
func (f *Filter) Apply(data []byte, spectator bool) (jsontext.Value, error) {
	out := bytes.NewBuffer(make([]byte, 0, len(data)))
	pass := filtering{from: jsontext.NewDecoder(bytes.NewBuffer(data)), to: jsontext.NewEncoder(out), spectator: spectator}
	if err := pass.value(f); err != nil {
		return nil, fmt.Errorf("filtering for a player: %w", err)
	}
	return bytes.TrimSpace(out.Bytes()), nil
}

// filtering copies JSON through a filter.
type filtering struct {
	from      *jsontext.Decoder
	to        *jsontext.Encoder
	spectator bool
}

func (p filtering) value(f *Filter) error {
	kind := p.from.PeekKind()
	if f == nil || kind != '{' && kind != '[' {
		value, err := p.from.ReadValue()
		if err != nil {
			return err
		}
		return p.to.WriteValue(value)
	}
	err := p.token()
	for err == nil && p.from.PeekKind() != '}' && p.from.PeekKind() != ']' {
		if kind == '{' {
			err = p.member(f)
		} else {
			err = p.value(f.elements)
		}
	}
	if err != nil {
		return err
	}
	return p.token()
}

func (p filtering) member(of *Filter) error {
	token, err := p.from.ReadToken()
	if err != nil {
		return err
	}
	name := token.String()
	filter, kept := of.fields[name]
	if of.fields == nil {
		filter, kept = of.elements, !of.attributes || !IsPrivate(name)
	}
	if !kept || p.spectator && filter != nil && filter.seatedOnly {
		return p.from.SkipValue()
	}
	if err := p.to.WriteToken(token); err != nil {
		return err
	}
	return p.value(filter)
}

func (p filtering) token() error {
	token, err := p.from.ReadToken()
	if err != nil {
		return err
	}
	return p.to.WriteToken(token)
}
