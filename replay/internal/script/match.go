package script

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/muster/muster/internal/jsonout"
)

// Mismatch is the first place where an answer differs from what a step wants.
type Mismatch struct {
	Line              int
	Path, Wanted, Got string
}

// absent stands for a key or an entry that an answer lacks. Only a null matches it.
type absent struct{}

func (v *Value) mismatch(path string, got any) *Mismatch {
	shown := "nothing"
	if got != (absent{}) {
		shown = string(jsonout.Value(nil, got))
	}
	return &Mismatch{Line: v.Line, Path: path, Wanted: v.String(), Got: shown}
}

func (v *Value) pathTo(path string, i int) string {
	if v.kind == list {
		return fmt.Sprintf("%s[%d]", path, i)
	}
	return path + "." + v.items[i].key
}

// Match compares decoded JSON with v. A map matches on the keys that it gives, a list matches whole and in order,
// and a map given for a list picks entries by id.
func (v *Value) Match(path string, got any) *Mismatch {
	entries, isList := got.([]any)
	fields, isObject := got.(map[string]any)
	var find func(i int) any
	switch {
	case v.kind == list && isList && len(entries) == len(v.items):
		find = func(i int) any { return entries[i] }
	case v.kind == object && (isList || isObject):
		if isList {
			fields = byID(entries)
		}
		find = func(i int) any {
			if found, ok := fields[v.items[i].key]; ok {
				return found
			}
			return absent{}
		}
	case v.equals(got):
		return nil
	default:
		return v.mismatch(path, got)
	}
	for i, item := range v.items {
		if m := item.Match(v.pathTo(path, i), find(i)); m != nil {
			return m
		}
	}
	return nil
}

func byID(entries []any) map[string]any {
	found := make(map[string]any, len(entries))
	for _, entry := range entries {
		fields, _ := entry.(map[string]any)
		if id, ok := fields["id"].(string); ok {
			found[id] = entry
		}
	}
	return found
}

// equals lets digits stand for an id and "90s" for its seconds, as they do in a command.
func (v *Value) equals(got any) bool {
	switch got := got.(type) {
	case nil, absent:
		return v.kind == null
	case bool:
		return v.kind == boolean && v.literal == strconv.FormatBool(got)
	case string:
		return (v.kind == text || v.kind == number) && v.literal == got
	case float64:
		if d, err := time.ParseDuration(v.literal); v.kind == text {
			return err == nil && float64(d)/float64(time.Second) == got
		}
		n, err := strconv.ParseFloat(v.literal, 64)
		return v.kind == number && err == nil && n == got
	}
	return false
}

// MatchEvents checks that the events that v lists occur among got in that order or, if it lists none, that there are none.
func (v *Value) MatchEvents(got []any) *Mismatch {
	rest, matched := got, len(v.items) > 0 || len(got) == 0
	for _, item := range v.items {
		i := slices.IndexFunc(rest, func(event any) bool {
			return item.Match("", event) == nil || item.equals(eventType(event))
		})
		rest, matched = rest[i+1:], matched && i >= 0
	}
	if matched {
		return nil
	}
	if slices.ContainsFunc(v.items, func(item *Value) bool { return item.kind == object }) {
		return v.mismatch("emits", got)
	}
	types := make([]any, len(got))
	for i, event := range got {
		types[i] = eventType(event)
	}
	return v.mismatch("emits", types)
}

func eventType(event any) any {
	fields, _ := event.(map[string]any)
	return fields["type"]
}
