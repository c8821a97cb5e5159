// Package script reads scenario files, and compares what their steps want with what a lobby answered.
package script

import (
	"fmt"
	"strings"

	"github.com/muster/muster/internal/strictjson"
)

// Script is one scenario.
type Script struct {
	Name string
	Line int
	// At CatalogLine the scenario may give a catalog: its path in Catalog, or its JSON in Document.
	Catalog      string
	Document     []byte
	CatalogLine  int
	VirtualClock bool
	Steps        []Step
}

// Parse returns the sound scenarios of a file, and a [Fault] for each of the others.
func Parse(data []byte) ([]Script, []error) {
	docs, err := documents(data)
	if err != nil {
		return nil, []error{err}
	}
	if len(docs) == 0 {
		return nil, []error{faultAt(0, "the file has no scenario")}
	}
	var scripts []Script
	var faults []error
	for _, doc := range docs {
		if s, err := parseScript(doc); err != nil {
			faults = append(faults, err)
		} else {
			scripts = append(scripts, s)
		}
	}
	return scripts, faults
}

func parseScript(doc *Value) (Script, error) {
	s := Script{Name: fmt.Sprintf("the scenario at line %d", doc.Line), Line: doc.Line}
	if doc.kind != object {
		return s, faultAt(doc.Line, "a scenario is a map with a name and steps")
	}
	if err := doc.lowerKeys(); err != nil {
		return s, err
	}
	for _, item := range doc.items {
		if err := s.take(item); err != nil {
			return s, err
		}
	}
	if len(s.Steps) == 0 {
		return s, faultAt(doc.Line, "the scenario has no steps")
	}
	return s, nil
}

func (s *Script) take(item *Value) (err error) {
	switch item.key {
	case "name":
		if item.kind != null {
			s.Name, err = item.word()
		}
	case "catalog":
		if item.kind == object {
			s.Document, s.CatalogLine = item.appendJSON(nil), item.Line
		} else if item.kind != null {
			s.Catalog, err = item.word()
			s.Catalog, s.CatalogLine = strings.ReplaceAll(s.Catalog, `\`, "/"), item.Line
		}
	case "clock":
		s.VirtualClock = strings.EqualFold(item.literal, "virtual")
		if !s.VirtualClock {
			err = faultAt(item.Line, "clock can only be virtual; leave it out for a scenario that also runs in real time")
		}
	case "steps":
		s.Steps, err = parseSteps(item)
	default:
		hint := strictjson.Suggest(item.key, []string{"name", "catalog", "clock", "steps"})
		err = faultAt(item.Line, "a scenario has name, catalog, clock and steps, and no key %s%s", strictjson.Quote(item.key), hint)
	}
	return err
}

func parseSteps(v *Value) ([]Step, error) {
	if v.kind != list {
		return nil, faultAt(v.Line, "steps takes a list")
	}
	var steps []Step
	for _, item := range v.items {
		if item.kind == null {
			continue
		}
		step, err := parseStep(item)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// word returns a scalar as it was written.
func (v *Value) word() (string, error) {
	if !v.isScalar() || v.literal == "" {
		return "", faultAt(v.Line, "%s takes one value, as text", v.key)
	}
	return v.literal, nil
}
