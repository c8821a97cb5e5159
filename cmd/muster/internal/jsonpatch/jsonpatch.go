// Package jsonpatch works out the RFC 6902 patch between two JSON documents, with add, remove and replace alone.
//
// It compares bytes, and looks only into the parts that differ. So numbers keep their exact digits, and the cost
// follows the change more than the document.
package jsonpatch

import (
	"bytes"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Operation is one step of a patch.
type Operation struct {
	Op    string           `json:"op"`
	Path  jsontext.Pointer `json:"path"`
	Value jsontext.Value   `json:"value,omitzero"`
}

// Diff returns the operations that turn one valid JSON value into another.
func Diff(from, to jsontext.Value) []Operation { return diff(nil, "", from, to) }

func diff(ops []Operation, path jsontext.Pointer, from, to jsontext.Value) []Operation {
	if bytes.Equal(from, to) {
		return ops
	}
	if oldMembers, newMembers, ok := split[map[string]jsontext.Value]('{', from, to); ok {
		return diffObjects(ops, path, oldMembers, newMembers)
	}
	if oldItems, newItems, ok := split[[]jsontext.Value]('[', from, to); ok {
		return diffArrays(ops, path, oldItems, newItems)
	}
	return append(ops, Operation{Op: "replace", Path: path, Value: to})
}

// split returns the parts of two values, if both are of this kind.
func split[Parts any](kind jsontext.Kind, from, to jsontext.Value) (oldParts, newParts Parts, ok bool) {
	ok = from.Kind() == kind && to.Kind() == kind && json.Unmarshal(from, &oldParts) == nil && json.Unmarshal(to, &newParts) == nil
	return oldParts, newParts, ok
}

func diffObjects(ops []Operation, path jsontext.Pointer, from, to map[string]jsontext.Value) []Operation {
	for _, name := range slices.Sorted(maps.Keys(from)) {
		if to[name] == nil {
			ops = append(ops, Operation{Op: "remove", Path: path.AppendToken(name)})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(to)) {
		if from[name] == nil {
			ops = append(ops, Operation{Op: "add", Path: path.AppendToken(name), Value: to[name]})
		} else {
			ops = diff(ops, path.AppendToken(name), from[name], to[name])
		}
	}
	return ops
}

// diffArrays first sets aside the items that end both arrays. A leave from the middle of a roster is then one remove,
// and not a change to every later player.
func diffArrays(ops []Operation, path jsontext.Pointer, from, to []jsontext.Value) []Operation {
	for len(from) > 0 && len(to) > 0 && bytes.Equal(from[len(from)-1], to[len(to)-1]) {
		from, to = from[:len(from)-1], to[:len(to)-1]
	}
	for i, item := range to {
		if i < len(from) {
			ops = diff(ops, path.AppendToken(strconv.Itoa(i)), from[i], item)
		} else {
			ops = append(ops, Operation{Op: "add", Path: path.AppendToken(strconv.Itoa(i)), Value: item})
		}
	}
	for i := len(from) - 1; i >= len(to); i-- {
		ops = append(ops, Operation{Op: "remove", Path: path.AppendToken(strconv.Itoa(i))})
	}
	return ops
}
