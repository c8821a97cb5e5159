package strictjson

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var options = json.JoinOptions(json.RejectUnknownMembers(true), json.WithUnmarshalers(json.UnmarshalFromFunc(readAsEnginesWrite)))

// Unmarshal reads a JSON object into the struct that target points to. An empty body is an empty object.
func Unmarshal(data []byte, target any) error {
	if body := bytes.TrimSpace(data); len(body) == 0 || string(body) == "null" {
		data = []byte("{}")
	}
	object, err := Parse(data)
	if err != nil {
		return err
	}
	return object.Unmarshal(data, target)
}

// Unmarshal is the function [Unmarshal] for a caller who has already parsed data into o.
func (o Object) Unmarshal(data []byte, target any) error {
	if err := Patch(data, target); err != nil {
		return err
	}
	if path := o.finish(reflect.ValueOf(target).Elem()); path != "" {
		return &FieldError{Path: path, Problem: "is missing"}
	}
	return nil
}

// Patch sets only the fields that the JSON object gives, and requires none.
func Patch(data []byte, target any) error {
	if err := json.Unmarshal(bytes.TrimPrefix(data, byteOrderMark), target, options); err != nil {
		return explain(reflect.TypeOf(target), err)
	}
	return nil
}

var errNegative, errWrongType = errors.New("must not be negative"), errors.New("has the wrong type")

// readAsEnginesWrite passes over a member that is null, and takes 2.0 for 2. The library reads everything else.
func readAsEnginesWrite(dec *jsontext.Decoder, target any) error {
	into, isNull := reflect.ValueOf(target).Elem(), dec.PeekKind() == 'n'
	within, read := dec.StackIndex(dec.StackDepth())
	_, readsItself := target.(json.Unmarshaler)
	switch {
	case within == '{' && read%2 == 0: // A map's key is left for the caller to check.
		key, err := dec.ReadToken()
		if err == nil {
			into.SetString(key.String())
		}
		return err
	case within == '{' && isNull:
		return dec.SkipValue()
	case readsItself || into.Kind() == reflect.Pointer || into.Kind() == reflect.Interface || !isNull && !isWhole(into.Kind()):
		if into.Kind() != reflect.Struct {
			into.SetZero() // The library would write into the old list or map, which may be shared.
		}
		return errors.ErrUnsupported
	}
	value, err := dec.ReadValue()
	switch n, ok := Whole(value); {
	case err != nil:
		return err
	case !ok || into.CanInt() && into.OverflowInt(n):
		return errWrongType
	case into.CanInt():
		into.SetInt(n)
	case n < 0:
		return errNegative
	default:
		into.SetUint(uint64(n))
	}
	return nil
}

func isWhole(k reflect.Kind) bool {
	return k == reflect.Int || k == reflect.Int64 || k == reflect.Uint64
}

// Whole returns the value of a JSON number that has no fraction. Some engines write 2 as 2.0.
func Whole(value []byte) (int64, bool) {
	n, err := strconv.ParseFloat(string(value), 64)
	return int64(n), err == nil && n == math.Trunc(n) && math.Abs(n) <= 1<<53
}

// finish does two things for which the library has no option. In v, which was decoded from o, it deletes the map
// entries that were null. It returns the path of the first required field that o lacks, or "".
func (o Object) finish(v reflect.Value) (missing string) {
	if v.Kind() == reflect.Map {
		for _, m := range o {
			if m.Value.Kind() == 'n' && v.Type().Elem().Kind() != reflect.Pointer {
				v.SetMapIndex(reflect.ValueOf(string(m.Name)).Convert(v.Type().Key()), reflect.Value{})
			}
		}
		return ""
	}
	for _, f := range fieldsOf(v.Type()) {
		given := o.Get(f.Name)
		if given == nil || given.Kind() == 'n' {
			if f.required {
				return f.Name
			}
		} else if path := finishValue(v.FieldByIndex(f.Index), given); path != "" {
			return f.Name + path
		}
	}
	return ""
}

func finishValue(v reflect.Value, given jsontext.Value) (missing string) {
	v = reflect.Indirect(v)
	switch {
	case given.Kind() == '{' && (v.Kind() == reflect.Struct || v.Kind() == reflect.Map):
		object, _ := Parse(given) // The library has just read it.
		if path := object.finish(v); path != "" {
			return "." + path
		}
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Struct:
		var items []jsontext.Value
		_ = json.Unmarshal(given, &items) // As above.
		for i, item := range items {
			if path := finishValue(v.Index(i), item); path != "" {
				return "[" + strconv.Itoa(i) + "]" + path
			}
		}
	}
	return ""
}

// field is a struct's field under its JSON name.
type field struct {
	reflect.StructField
	required bool
}

var fieldCache sync.Map // reflect.Type to []field

// fieldsOf lists the fields of a struct and of those that it embeds.
func fieldsOf(t reflect.Type) []field {
	if cached, ok := fieldCache.Load(t); ok {
		return cached.([]field)
	}
	var fields []field
	for f := range t.Fields() {
		switch name, options, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case options == "embed" || f.Anonymous && name == "":
			for _, inner := range fieldsOf(indirect(f.Type)) {
				inner.Index = slices.Concat(f.Index, inner.Index)
				fields = append(fields, inner)
			}
		case name != "" && name != "-":
			f.Name = name
			fields = append(fields, field{f, !strings.Contains(options, "omitzero")})
		}
	}
	fieldCache.Store(t, fields)
	return fields
}

func fieldNamed(t reflect.Type, name string) field {
	if at := slices.IndexFunc(fieldsOf(t), func(f field) bool { return f.Name == name }); at >= 0 {
		return fieldsOf(t)[at]
	}
	return field{StructField: reflect.StructField{Type: reflect.TypeFor[any]()}}
}

func indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

// Patch is the function [Patch] for a parsed object.
func (o Object) Patch(target any) error {
	members := map[string]jsontext.Value{}
	for _, m := range o {
		members[string(m.Name)] = m.Value
	}
	data, _ := json.Marshal(members, json.Deterministic(true)) // The members are valid JSON.
	return Patch(data, target)
}
