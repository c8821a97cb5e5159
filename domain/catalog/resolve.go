package catalog

import (
	"fmt"

	"github.com/muster/muster/domain/catalog/internal/source"
)

// Query names a character in one of four ways, and the items for it.
type Query struct {
	Character string // An id.
	Index     *int
	AssetID   string
	// Loadout is the JSON value of equipped_json as it was sent: an object, or a string that holds
	// one. Empty or null means that it is not given.
	Loadout []byte
	// Items has item ids. They are added to a loadout's own.
	Items []string
}

// Selection is a character with items that it may equip together.
type Selection struct {
	Character Character `json:"character"`
	Items     []Item    `json:"items"` // In the order given, a loadout's first.
}

// Resolve looks a query up, in a time that does not depend on the catalog's size. It refuses, in
// this order: invalid_command (several ways to name the character), too_large, invalid_loadout,
// no_character_in_loadout, unknown_character, unknown_item and item_not_allowed.
func (c *Catalog) Resolve(q Query) (Selection, error) {
	if q.ways() > 1 {
		return Selection{}, refuse(invalidCommand, "give only one of character, catalog_index, asset_id and equipped_json")
	}
	var worn []equipped
	if hasLoadout(q.Loadout) {
		saved, err := parseLoadout(q.Loadout)
		if err != nil {
			return Selection{}, err
		}
		q.Index, worn = &saved.character, saved.items
	}
	character, err := c.character(q)
	if err != nil {
		return Selection{}, err
	}
	items, err := c.findItems(worn, q.Items)
	if err != nil {
		return Selection{}, err
	}
	if err := c.checkFit(character, items, worn); err != nil {
		return Selection{}, err
	}
	return Selection{Character: character, Items: items}, nil
}

func (q Query) ways() int {
	count := 0
	for _, given := range []bool{q.Character != "", q.Index != nil, q.AssetID != "", hasLoadout(q.Loadout)} {
		if given {
			count++
		}
	}
	return count
}

func (c *Catalog) character(q Query) (Character, error) {
	var (
		where position
		found bool
	)
	switch {
	case q.Index != nil:
		where, found = c.byIndex[*q.Index]
	case q.AssetID != "":
		where, found = c.byAssetID[fold(q.AssetID)]
	default:
		where, found = c.byID[fold(q.Character)]
	}
	switch {
	case !found:
		return Character{}, refuse(unknownCharacter, "the catalog has no character with %s", q.key())
	case where.isItem:
		return Character{}, refuse(unknownCharacter, "%s is %s, not a character", q.key(), c.items[where.at].label())
	}
	return c.characters[where.at], nil
}

func (q Query) key() string {
	switch {
	case q.Index != nil:
		return fmt.Sprintf("index %d", *q.Index)
	case q.AssetID != "":
		return "asset id " + source.Quote(q.AssetID)
	default:
		return "id " + source.Quote(q.Character)
	}
}

func (c *Catalog) findItems(worn []equipped, ids []string) ([]Item, error) {
	items := []Item{}
	for _, entry := range worn {
		where, found := c.byIndex[entry.index]
		if !found || !where.isItem {
			return nil, refuse(unknownItem, "the catalog has no item with index %d", entry.index)
		}
		items = append(items, c.items[where.at])
	}
	for _, id := range ids {
		where, found := c.byID[fold(id)]
		if !found || !where.isItem {
			return nil, refuse(unknownItem, "the catalog has no item with id %s", source.Quote(id))
		}
		items = append(items, c.items[where.at])
	}
	return items, nil
}

// checkFit checks items against the character and each other. The first of them are those of worn.
func (c *Catalog) checkFit(character Character, items []Item, worn []equipped) error {
	filled := map[string]int{}
	for i, item := range items {
		slot := fold(item.Slot)
		other, taken := filled[slot]
		switch {
		case i < len(worn) && worn[i].slot != slot:
			return refuse(itemNotAllowed, "%s is for the slot %s, but the loadout has it in another", item.label(), source.Quote(item.Slot))
		case len(item.Characters) > 0 && !c.allowed[permission{item.Index, character.Index}]:
			return refuse(itemNotAllowed, "%s is not for %s", item.label(), character.label())
		case taken:
			return refuse(itemNotAllowed, "%s and %s are both for the slot %s", items[other].label(), item.label(), source.Quote(item.Slot))
		}
		filled[slot] = i
	}
	return nil
}

func (c Character) label() string {
	return fmt.Sprintf("character %s (index %d)", source.Quote(c.ID), c.Index)
}

func (i Item) label() string {
	return fmt.Sprintf("item %s (index %d)", source.Quote(i.ID), i.Index)
}
