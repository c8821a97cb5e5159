package catalog

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/muster/muster/domain/catalog/internal/source"
)

// noIndex stands for an index that is missing or faulty.
const noIndex = -1

// entry is a character or an item as a file has it, faults included.
type entry struct {
	Character
	slot       string
	characters []string
	isItem     bool

	line int
	// number counts from 1 in the entry's list. It is set where entries share a line.
	number int
}

// String names the entry for a message.
func (e *entry) String() string {
	name := "character"
	if e.isItem {
		name = "item"
	}
	if e.number > 0 {
		name += fmt.Sprintf(" #%d", e.number)
	}
	switch {
	case e.ID != "":
		return name + " " + source.Quote(e.ID)
	case e.number > 0:
		return name
	default:
		return "the " + name
	}
}

// reader takes entries from a file's values. It reports what is wrong with them and carries on.
type reader struct{ *source.Report }

// document reads a map of characters and items, or one list of both, as a table is.
func (r reader) document(root source.Node) ([]*entry, error) {
	lists := r.lists(root)
	count := 0
	for _, list := range lists {
		count += len(list.Children)
	}
	if count > MaxEntries {
		return nil, refuse(tooLarge, "the catalog has %d entries, more than the limit of %d entries", count, MaxEntries)
	}
	entries := make([]*entry, 0, count)
	for _, list := range lists {
		nodes := list.Children
		shareLines := len(nodes) > 1 && nodes[0].Line == nodes[1].Line
		for i, node := range nodes {
			e := &entry{line: node.Line, isItem: list.Key == source.Items}
			if shareLines {
				e.number = i + 1
			}
			switch node.Kind {
			case source.Null:
			case source.Map:
				r.entry(e, node, list.Key)
				entries = append(entries, e)
			default:
				r.Faultf(node.Line, "an entry must be a map with an id and an index, not %v", node.Kind)
			}
		}
	}
	return entries, nil
}

// lists returns the lists of entries, keyed characters, items or, for a list of both, "".
func (r reader) lists(root source.Node) []source.Node {
	if root.Kind == source.List {
		return []source.Node{root}
	}
	if root.Kind != source.Map {
		r.Faultf(root.Line, "a catalog must be a map with a list of characters, or a table with the columns id and index, not %v", root.Kind)
		return nil
	}
	var lists []source.Node
	for field, node := range r.members(root) {
		switch {
		case field != source.Characters && field != source.Items:
			r.unknown(node)
		case node.Kind == source.List:
			node.Key = field
			lists = append(lists, node)
		default:
			r.Faultf(node.Line, "%s must be a list, not %v", field, node.Kind)
		}
	}
	return lists
}

func (r reader) entry(e *entry, node source.Node, list string) {
	var index source.Node
	for field, value := range r.members(node) {
		if field == source.Index {
			index = value
		} else {
			r.field(e, field, value)
		}
	}
	if list == "" {
		e.isItem = e.slot != "" && fold(e.slot) != characterSlot
	}
	if e.ID == "" {
		r.Faultf(e.line, "%v has no id", e)
	}
	var err error
	if e.Index, err = readIndex(index); err != nil {
		e.Index = noIndex
		r.Faultf(cmp.Or(index.Line, e.line), "%v %v", e, err)
	}
	r.checkKind(e)
}

func (r reader) field(e *entry, field string, value source.Node) {
	switch field {
	case source.ID:
		e.ID = r.text(value, field)
	case source.Name:
		value.Text = strings.Join(strings.FieldsFunc(value.Text, func(c rune) bool { return c == '\n' || c == '\r' || c == '\t' }), " ")
		e.Name = r.text(value, field)
	case source.AssetID:
		e.AssetID = r.text(value, field)
	case source.Class:
		e.Class = r.text(value, field)
	case source.Slot:
		e.slot = r.text(value, field)
	case source.Characters:
		e.characters = r.texts(value, field)
	case source.Abilities:
		e.Abilities = r.abilities(value)
	case source.Bundles:
		r.bundles(e, value)
	default:
		if name, ok := strings.CutPrefix(field, source.BundlePrefix); ok {
			r.bundle(e, name, value)
		} else {
			r.unknown(value)
		}
	}
}

// checkKind reports fields that belong to the other kind of entry.
func (r reader) checkKind(e *entry) {
	inCharacterSlot := fold(e.slot) == characterSlot
	switch {
	case e.isItem && e.slot == "":
		r.Faultf(e.line, "%v has no slot", e)
	case e.isItem && inCharacterSlot:
		r.Faultf(e.line, "%v has the slot %q, which is kept for characters", e, characterSlot)
	case e.isItem && len(e.Abilities) > 0:
		r.Warnf(e.line, "the abilities of items are ignored")
	case !e.isItem && e.slot != "" && !inCharacterSlot:
		r.Faultf(e.line, "%v has a slot: list it under items", e)
	case !e.isItem && len(e.characters) > 0:
		r.Faultf(e.line, "%v lists characters, as only an item with a slot does", e)
	}
}
