package retell

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/replay/internal/jsondiff"
)

// longestKey is within what YAML lets a key be without a question mark before it.
const longestKey = 1000

var (
	bareWord = regexp.MustCompile(`^[A-Za-z_/][\w./-]*$`)
	keyword  = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n)$`)
)

// scalar quotes as Go does: YAML has all of its escapes.
func scalar[S ~string](text S) string {
	if bareWord.MatchString(string(text)) && !keyword.MatchString(string(text)) {
		return string(text)
	}
	return strconv.Quote(string(text))
}

// flowOf writes a value on one line of YAML, as people write a step.
func flowOf(value any) string { return flow(jsonout.Value(nil, value)) }

func flow(value jsontext.Value) string {
	switch value.Kind() {
	case '"':
		return scalar(jsondiff.Text(value))
	case '{':
		return flowMap(jsondiff.Split(value))
	case '[':
		var items []string
		for _, part := range jsondiff.Split(value) {
			items = append(items, flow(part.Value))
		}
		return flowList(items)
	}
	return string(value)
}

func flowList(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

func flowMap(parts []jsondiff.Part) string {
	members := make([]string, len(parts))
	for i, part := range parts {
		key := scalar(part.Key)
		if len(key) > longestKey {
			key = "? " + key + " "
		}
		members[i] = key + ": " + flow(part.Value)
	}
	return "{" + strings.Join(members, ", ") + "}"
}

// only keeps the named members of a value, in the order named.
func only(value any, names ...string) []jsondiff.Part {
	encoded := jsonout.Value(nil, value)
	var kept []jsondiff.Part
	for _, name := range names {
		if member := jsondiff.Field(encoded, name); member != nil {
			kept = append(kept, jsondiff.Part{Key: name, Value: member})
		}
	}
	return kept
}
