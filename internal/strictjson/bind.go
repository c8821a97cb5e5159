package strictjson

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type field struct {
	name     string
	index    int
	required bool
}

var fieldCache sync.Map // reflect.Type to []field

func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for i := range t.NumField() {
		if name, options, _ := strings.Cut(t.Field(i).Tag.Get("json"), ","); name != "" && name != "-" {
			fields = append(fields, field{name: name, index: i, required: !strings.Contains(options, "omitzero")})
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

// Unmarshal reads a JSON object into the struct that target points to. An empty body is an empty object.
func Unmarshal(data []byte, target any) error {
	if body := bytes.TrimSpace(data); len(body) == 0 || string(body) == "null" {
		return Object{}.Bind(target)
	}
	object, err := Parse(data)
	if err != nil {
		return err
	}
	return object.Bind(target)
}

// Bind shares the members out among the structs that targets point to.
func (o Object) Bind(targets ...any) error { return o.bind(targets, true) }

// Patch sets only the fields that the object gives, and requires none.
func (o Object) Patch(target any) error { return o.bind([]any{target}, false) }

func (o Object) bind(targets []any, whole bool) error {
	var missing string
	var fault error
	known := 0
	for _, target := range targets {
		into := reflect.ValueOf(target).Elem()
		for _, f := range fieldsOf(into.Type()) {
			value := o.Get(f.name)
			if value != nil {
				known++
			}
			if value == nil || value[0] == 'n' {
				if whole && f.required && missing == "" {
					missing = f.name
				}
			} else if err := set(into.Field(f.index), value); err != nil && fault == nil {
				fault = within(f.name, err)
			}
		}
	}
	switch {
	case known < len(o): // First, since a misspelt field also looks like a missing one.
		return o.unknown(targets)
	case fault != nil:
		return fault
	case missing != "":
		return &FieldError{Path: missing, Problem: "is missing"}
	}
	return nil
}

func (o Object) unknown(targets []any) error {
	var names []string
	isKnown := map[string]bool{}
	for _, target := range targets {
		for _, f := range fieldsOf(reflect.TypeOf(target).Elem()) {
			names, isKnown[f.name] = append(names, f.name), true
		}
	}
	for _, m := range o {
		if name := string(m.Name); !isKnown[name] {
			return &FieldError{Path: name, Problem: "is unknown" + Suggest(name, names)}
		}
	}
	return nil
}

func set(into reflect.Value, value jsontext.Value) error {
	if custom, ok := into.Addr().Interface().(json.Unmarshaler); ok {
		return custom.UnmarshalJSON(value)
	}
	switch into.Kind() {
	case reflect.Pointer:
		if value[0] == 'n' {
			return nil
		}
		into.Set(reflect.New(into.Type().Elem()))
		return set(into.Elem(), value)
	case reflect.String:
		text, ok := Text(value)
		if !ok {
			return errors.New("must be a string")
		}
		into.SetString(text)
	case reflect.Bool:
		if value[0] != 't' && value[0] != 'f' {
			return errors.New("must be true or false")
		}
		into.SetBool(value[0] == 't')
	case reflect.Int, reflect.Int64, reflect.Uint64:
		return setNumber(into, value)
	case reflect.Slice:
		return setList(into, value)
	case reflect.Map, reflect.Struct:
		return setObject(into, value)
	default:
		if json.Unmarshal(value, into.Addr().Interface()) != nil {
			return errors.New("has a value that is out of range")
		}
	}
	return nil
}

// Whole returns the value of a JSON number that has no fraction. Some engines write 2 as 2.0.
func Whole(value []byte) (int64, bool) {
	n, err := strconv.ParseFloat(string(value), 64)
	return int64(n), err == nil && n == math.Trunc(n) && math.Abs(n) <= 1<<53
}

func setNumber(into reflect.Value, value jsontext.Value) error {
	n, ok := Whole(value)
	switch {
	case !ok || into.CanInt() && into.OverflowInt(n):
		return errors.New("must be a whole number")
	case into.CanInt():
		into.SetInt(n)
	case n < 0:
		return errors.New("must not be negative")
	default:
		into.SetUint(uint64(n))
	}
	return nil
}

func setList(into reflect.Value, value jsontext.Value) error {
	if into.Type().Elem().Kind() == reflect.Uint8 {
		if json.Unmarshal(value, into.Addr().Interface()) != nil {
			return errors.New("must be a string of base64")
		}
		return nil
	}
	if value[0] != '[' {
		return errors.New("must be a list")
	}
	var items []jsontext.Value
	if err := scan(value, func(item jsontext.Value) { items = append(items, item) }); err != nil {
		return err
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if err := set(into.Index(i), item); err != nil {
			return within("["+strconv.Itoa(i)+"]", err)
		}
	}
	return nil
}

func setObject(into reflect.Value, value jsontext.Value) error {
	if value[0] != '{' {
		return errors.New("must be an object")
	}
	object, err := Parse(value)
	if err != nil {
		return err
	}
	if into.Kind() == reflect.Struct {
		return object.Bind(into.Addr().Interface())
	}
	into.Set(reflect.MakeMapWithSize(into.Type(), len(object)))
	for _, m := range object {
		item := reflect.New(into.Type().Elem()).Elem()
		if m.Value[0] == 'n' && item.Kind() != reflect.Pointer {
			continue
		}
		if err := set(item, m.Value); err != nil {
			return within(string(m.Name), err)
		}
		into.SetMapIndex(reflect.ValueOf(string(m.Name)).Convert(into.Type().Key()), item)
	}
	return nil
}
