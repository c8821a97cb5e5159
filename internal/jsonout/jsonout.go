// Package jsonout appends JSON to a buffer, so that a message can be put together from parts encoded once.
package jsonout

import (
	"bytes"
	"reflect"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var options = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Try appends v with its map keys sorted. It fails only for a value that JSON cannot hold.
func Try(dst []byte, v any) ([]byte, error) {
	buf := bytes.NewBuffer(dst)
	if err := json.MarshalWrite(buf, v, options); err != nil {
		return dst, err
	}
	return buf.Bytes(), nil
}

// Value appends v, which is of a type that always encodes. Should it not, null stands in its place.
func Value(dst []byte, v any) []byte {
	out, err := Try(dst, v)
	if err != nil {
		return append(dst, "null"...)
	}
	return out
}

var joinedTypes sync.Map // from the types of a head and a body to the struct that embeds both

// Join returns a value that the JSON library takes for one object with the members of head and then those of body.
// Each is a struct without JSON methods, or a pointer to one.
func Join(head, body any) any {
	parts := [2]reflect.Type{reflect.TypeOf(head), reflect.TypeOf(body)}
	t, known := joinedTypes.Load(parts)
	if !known {
		t = reflect.StructOf([]reflect.StructField{
			{Name: "Head", Type: parts[0], Tag: `json:",embed"`}, {Name: "Body", Type: parts[1], Tag: `json:",embed"`},
		})
		joinedTypes.Store(parts, t)
	}
	joined := reflect.New(t.(reflect.Type))
	joined.Elem().Field(0).Set(reflect.ValueOf(head))
	joined.Elem().Field(1).Set(reflect.ValueOf(body))
	return joined.Interface()
}

// Members appends the members of the struct v, and the closing brace, to an object that already has a member.
// It is for the hand-written encoders of records and commands. Elsewhere use [Join].
func Members(dst []byte, v any) ([]byte, error) {
	if out, flat := appendFlatMembers(dst, reflect.ValueOf(v)); flat {
		return append(out, '}'), nil
	}
	start := len(dst)
	dst, err := Try(dst, v)
	switch {
	case err != nil:
		return dst, err
	case len(dst)-start == len("{}"):
		return append(dst[:start], '}'), nil
	}
	dst[start] = ','
	return dst, nil
}

// String appends s in quotes. Invalid UTF-8 becomes U+FFFD.
func String[S ~string](dst []byte, s S) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			dst, _ = jsontext.AppendQuote(dst, string(s)) // The error only reports that replacement.
			return dst
		}
	}
	return append(append(append(dst, '"'), s...), '"')
}

// Time appends t as RFC 3339 in UTC.
func Time(dst []byte, t time.Time) []byte {
	return append(t.UTC().AppendFormat(append(dst, '"'), time.RFC3339Nano), '"')
}

// Size is an upper bound on the bytes that s takes between its quotes.
func Size[S ~string](s S) int {
	size := len(s)
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\':
			size++
		case c < ' ':
			size += len(`u0000`)
		}
	}
	return size
}
