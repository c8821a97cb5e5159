package catalog

import "slices"

// Item is something that a character equips, one to a slot.
type Item struct {
	ID string `json:"id"`
	// Index is [NoIndex] if the item has none. JSON then leaves it out.
	Index   int                 `json:"index,omitzero"`
	Name    string              `json:"name,omitempty"`
	AssetID string              `json:"asset_id,omitempty"`
	Class   string              `json:"class,omitempty"`
	Bundles map[string][]string `json:"bundles"`
	Slot    string              `json:"slot"`
	// Characters has the ids of those who may equip it, sorted. Empty means everyone.
	Characters []string `json:"characters"`
	Tags       []string `json:"tags,omitzero"`
	// Enabled is nil unless the item is disabled.
	Enabled *bool `json:"enabled,omitzero"`
}

// IsEnabled reports whether the item may be picked.
func (i Item) IsEnabled() bool { return i.Enabled == nil || *i.Enabled }

// Preload returns what a game server must load for the item: its class and its gameplay bundle, sorted, each once.
func (i Item) Preload() []string {
	return sortedSet(slices.Concat([]string{i.Class}, i.Bundles["gameplay"]))
}

func (i Item) fits(character Character) bool {
	_, listed := slices.BinarySearch(i.Characters, character.ID)
	return listed || len(i.Characters) == 0
}
