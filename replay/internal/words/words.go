// Package words puts lists, counts, times and JSON values into the sentences of a replay.
package words

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/replay/internal/jsondiff"
)

const (
	longestList  = 6
	longestValue = 100
)

// List gives "a, b and c", and counts the rest of a long list.
func List[S ~string](items []S) string {
	parts := make([]string, 0, longestList)
	for i, item := range items {
		if i == longestList-1 && len(items) > longestList {
			parts = append(parts, fmt.Sprintf("%d more", len(items)-i))
			break
		}
		parts = append(parts, string(item))
	}
	return WholeList(parts)
}

// WholeList is [List] with nothing left out.
func WholeList(parts []string) string {
	if len(parts) < 2 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:len(parts)-1], ", ") + " and " + parts[len(parts)-1]
}

// Count gives "1 player" or "3 players".
func Count(n int, noun string) string { return strconv.Itoa(n) + " " + Choose(n, noun, noun+"s") }

// Choose returns the form that suits n things.
func Choose(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

// Duration gives "250ms", "1.3s", "2m10s" or "30m": no more digits than a reader wants.
func Duration(d time.Duration) string {
	switch {
	case d.Abs() >= time.Minute:
		d = d.Round(time.Second)
	case d.Abs() >= time.Second:
		d = d.Round(100 * time.Millisecond)
	default:
		d = d.Round(time.Millisecond)
	}
	return Exact(d)
}

// Exact is the whole duration, without units that are zero at its end.
func Exact(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// Clock gives the time of day in UTC.
func Clock(t time.Time) string { return t.UTC().Format(time.TimeOnly) }

var plain = regexp.MustCompile(`^[^\s"'=,{}]+$`)

// Word quotes text unless it reads as one word.
func Word[S ~string](text S) string {
	if plain.MatchString(string(text)) {
		return string(text)
	}
	if strings.Contains(string(text), `"`) && !strings.Contains(string(text), "'") && strconv.CanBackquote(string(text)) {
		return "'" + string(text) + "'"
	}
	return strconv.Quote(string(text))
}

// Path joins keys with dots, and quotes a key that would not read as one word.
func Path(keys []string) string {
	quoted := make([]string, len(keys))
	for i, key := range keys {
		quoted[i] = Word(key)
	}
	return strings.Join(quoted, ".")
}

// Value writes JSON for reading, without needless quotes, and cuts it short if it is long. Nil is "absent".
func Value(value jsontext.Value) string { return cmp.Or(shorten(render(value)), "absent") }

// Brief is [Value] without those members of an object that are false or empty.
func Brief(value jsontext.Value) string {
	if value.Kind() != '{' {
		return Value(value)
	}
	return shorten(members(slices.DeleteFunc(jsondiff.Split(value), func(part jsondiff.Part) bool {
		return slices.Contains([]string{"false", "null", "[]", "{}"}, string(part.Value))
	})))
}

func members(parts []jsondiff.Part) string {
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = Word(part.Key) + ": " + render(part.Value)
	}
	return "{" + strings.Join(texts, ", ") + "}"
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > longestValue {
		return string(runes[:longestValue-1]) + "…"
	}
	return text
}

func render(value jsontext.Value) string {
	var parts []string
	switch value.Kind() {
	case '"':
		return Word(jsondiff.Text(value))
	case '[':
		for _, part := range jsondiff.Split(value) {
			parts = append(parts, render(part.Value))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case '{':
		return members(jsondiff.Split(value))
	}
	return string(value)
}
