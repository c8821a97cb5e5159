// Package pack keeps a Go value in a fraction of its memory, for as long as nobody uses it.
//
// A lobby's state is mostly fields that are zero, and the same few ids many times over. A packed value leaves out the
// first, and has each text once. Packing needs no help from the types, so a new field of a lobby cannot be forgotten.
// The bytes never leave the process, so they are no format.
package pack

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"sync"
)

// Packed is a value that [Packed.Value] gives back.
//
// Structs, lists and text are copied, and so is what the pointers in a list point to. Nothing else in the value may
// point into those. Maps, functions, interfaces and the other pointers are kept as they are.
type Packed[T any] struct {
	data []byte
	kept []any
}

// Pack reads every field of a value, the unexported ones too.
func Pack[T any](value *T) Packed[T] {
	w := writers.Get().(*writer)
	defer writers.Put(w)
	w.write(reflect.ValueOf(value).Elem())
	packed := Packed[T]{data: bytes.Clone(w.data), kept: w.kept}
	w.data, w.kept = w.data[:0], nil
	clear(w.texts)
	return packed
}

// Value returns a new copy of the value.
func (p Packed[T]) Value() *T {
	value := new(T)
	(&reader{data: p.data, kept: p.kept}).read(reflect.ValueOf(value).Elem())
	return value
}

type writer struct {
	data  []byte
	kept  []any
	texts map[string]uint64 // the number of each text that has been written, from 1
}

var writers = sync.Pool{New: func() any { return &writer{texts: map[string]uint64{}} }}

func (w *writer) number(n uint64) { w.data = binary.AppendUvarint(w.data, n) }

func (w *writer) write(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); !field.IsZero() {
				w.number(uint64(i + 1))
				w.write(field)
			}
		}
		w.number(0)
	case kind == reflect.Slice && !v.IsNil():
		w.number(uint64(v.Len() + 1))
		for i := range v.Len() {
			w.writeItem(v.Index(i))
		}
	case kind == reflect.Slice:
		w.number(0)
	case kind == reflect.String:
		w.writeText(v.String())
	case kind == reflect.Bool && v.Bool():
		w.number(1)
	case kind == reflect.Bool:
		w.number(0)
	case v.CanInt():
		w.number(uint64(v.Int()))
	case v.CanUint():
		w.number(v.Uint())
	case holdsBytes(v):
		w.data = append(w.data, v.Bytes()...)
	default:
		w.kept = append(w.kept, exposed(v).Interface())
	}
}

func (w *writer) writeItem(v reflect.Value) {
	switch {
	case v.Kind() != reflect.Pointer:
		w.write(v)
	case v.IsNil():
		w.number(0)
	default:
		w.number(1)
		w.write(v.Elem())
	}
}

// writeText writes the number of a text that is known, or else 0 and the text.
func (w *writer) writeText(text string) {
	known := w.texts[text]
	w.number(known)
	if known == 0 {
		w.texts[text] = uint64(len(w.texts) + 1)
		w.number(uint64(len(text)))
		w.data = append(w.data, text...)
	}
}

type reader struct {
	data  []byte
	kept  []any
	texts []string
}

func (r *reader) number() uint64 {
	n, size := binary.Uvarint(r.data)
	r.data = r.data[size:]
	return n
}

func (r *reader) read(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for i := r.number(); i > 0; i = r.number() {
			r.read(exposed(v.Field(int(i - 1))))
		}
	case kind == reflect.Slice:
		if length := int(r.number()) - 1; length >= 0 {
			v.Set(reflect.MakeSlice(v.Type(), length, length))
		}
		for i := range v.Len() {
			r.readItem(v.Index(i))
		}
	case kind == reflect.String:
		v.SetString(r.readText())
	case kind == reflect.Bool:
		v.SetBool(r.number() == 1)
	case v.CanInt():
		v.SetInt(int64(r.number()))
	case v.CanUint():
		v.SetUint(r.number())
	case holdsBytes(v):
		r.data = r.data[copy(v.Bytes(), r.data):]
	default:
		if r.kept[0] != nil {
			v.Set(reflect.ValueOf(r.kept[0]))
		}
		r.kept = r.kept[1:]
	}
}

func (r *reader) readItem(v reflect.Value) {
	switch {
	case v.Kind() != reflect.Pointer:
		r.read(v)
	case r.number() == 1:
		v.Set(reflect.New(v.Type().Elem()))
		r.read(v.Elem())
	}
}

func (r *reader) readText() string {
	if known := r.number(); known > 0 {
		return r.texts[known-1]
	}
	length := r.number()
	r.texts, r.data = append(r.texts, string(r.data[:length])), r.data[length:]
	return r.texts[len(r.texts)-1]
}

func holdsBytes(v reflect.Value) bool {
	return v.Kind() == reflect.Array && v.Type().Elem().Kind() == reflect.Uint8
}

// exposed returns a field as if it were exported.
func exposed(v reflect.Value) reflect.Value {
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
}
