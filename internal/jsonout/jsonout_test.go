package jsonout_test

import (
	"math"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/muster/muster/internal/jsonout"
)

func TestPartsAreAppended(t *testing.T) {
	members := func(v any) []byte {
		out, err := jsonout.Members([]byte(`{"a":1`), v)
		if err != nil {
			t.Error(err)
		}
		return out
	}
	for want, got := range map[string][]byte{
		`[{"a":1,"b":2}`:            jsonout.Value([]byte("["), map[string]int{"b": 2, "a": 1}),
		`[null`:                     jsonout.Value([]byte("["), []float64{1, math.NaN()}),
		`{"a":1}`:                   members(struct{}{}),
		`{"a":1,"B":2}`:             members(struct{ B int }{2}),
		"\"<\\n\ufffd\"":            jsonout.String(nil, "<\n\xff"),
		`"2026-01-05T17:00:00.25Z"`: jsonout.Time(nil, time.Date(2026, 1, 5, 18, 0, 0, 250e6, time.FixedZone("east", 3600))),
	} {
		if string(got) != want {
			t.Errorf("got %s, wanted %s", got, want)
		}
	}
}

func TestSizeBoundsEveryCharacter(t *testing.T) {
	for r := range rune(utf8.MaxRune + 1) {
		if size, written := jsonout.Size(string(r)), len(jsonout.String(nil, string(r)))-len(`""`); size < written {
			t.Fatalf("%U takes %d bytes, above its bound of %d", r, written, size)
		}
	}
}
