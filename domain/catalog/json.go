package catalog

import (
	"github.com/go-json-experiment/json"
)

// These types leave out an index that is [NoIndex], and not one that is 0. A field of the outer struct hides the entry's field of the same name.
type (
	plainCharacter Character
	plainItem      Item

	entryJSON[T any] struct {
		ID    string `json:"id"`
		Index *int   `json:"index,omitzero"`
		Rest  *T     `json:",embed"` //nolint:staticcheck // The JSON library has this option, which the linter does not know.
	}
)

// MarshalJSON writes the character as catalog.list gives it.
func (c Character) MarshalJSON() ([]byte, error) {
	return json.Marshal(entryJSON[plainCharacter]{c.ID, givenIndex(c.Index), (*plainCharacter)(&c)}, json.Deterministic(true))
}

// MarshalJSON writes the item as catalog.list gives it.
func (i Item) MarshalJSON() ([]byte, error) {
	return json.Marshal(entryJSON[plainItem]{i.ID, givenIndex(i.Index), (*plainItem)(&i)}, json.Deterministic(true))
}

// UnmarshalJSON reads what [Character.MarshalJSON] writes.
func (c *Character) UnmarshalJSON(data []byte) error {
	*c = Character{Index: NoIndex}
	return json.Unmarshal(data, (*plainCharacter)(c))
}

// UnmarshalJSON reads what [Item.MarshalJSON] writes.
func (i *Item) UnmarshalJSON(data []byte) error {
	*i = Item{Index: NoIndex}
	return json.Unmarshal(data, (*plainItem)(i))
}

func givenIndex(index int) *int {
	if index == NoIndex {
		return nil
	}
	return &index
}
