package catalog

import (
	"github.com/go-json-experiment/json"
)

// The forms in which entries are given out. A field of the outer struct hides the entry's field of the same name.
type (
	plainCharacter Character
	plainItem      Item

	entryJSON[T any] struct {
		ID      string `json:"id"`
		Index   *int   `json:"index,omitzero"`
		Rest    *T     `json:",embed"`
		Enabled bool   `json:"enabled"`
	}
)

// MarshalJSON writes the character as catalog.list gives it.
func (c Character) MarshalJSON() ([]byte, error) {
	return json.Marshal(entryJSON[plainCharacter]{c.ID, givenIndex(c.Index), (*plainCharacter)(&c), c.IsEnabled()}, json.Deterministic(true))
}

// MarshalJSON writes the item as catalog.list gives it.
func (i Item) MarshalJSON() ([]byte, error) {
	return json.Marshal(entryJSON[plainItem]{i.ID, givenIndex(i.Index), (*plainItem)(&i), i.IsEnabled()}, json.Deterministic(true))
}

// UnmarshalJSON reads what [Character.MarshalJSON] writes.
func (c *Character) UnmarshalJSON(data []byte) error {
	*c = Character{Index: NoIndex}
	err := json.Unmarshal(data, (*plainCharacter)(c))
	c.Tags, c.Enabled = append([]string(nil), c.Tags...), onlyIfFalse(c.IsEnabled())
	return err
}

// UnmarshalJSON reads what [Item.MarshalJSON] writes.
func (i *Item) UnmarshalJSON(data []byte) error {
	*i = Item{Index: NoIndex}
	err := json.Unmarshal(data, (*plainItem)(i))
	i.Tags, i.Enabled = append([]string(nil), i.Tags...), onlyIfFalse(i.IsEnabled())
	return err
}

func givenIndex(index int) *int {
	if index == NoIndex {
		return nil
	}
	return &index
}

func onlyIfFalse(enabled bool) *bool {
	if enabled {
		return nil
	}
	return new(false)
}
