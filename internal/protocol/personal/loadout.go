package personal

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/strictjson"
)

// MalformedLoadout is the JSON that takes the place of a loadout which cannot be read.
const MalformedLoadout = `"not a loadout"`

// StripLoadout returns the JSON of a [Loadout] without the keys that the catalog ignores. A malformed loadout could
// hold anything, so it becomes [MalformedLoadout].
func StripLoadout(raw string) string {
	if raw == "null" {
		return raw
	}
	var kept struct {
		Equipped []struct {
			Slot  string         `json:"slot"`
			Index *float64       `json:"catalog_index,omitzero"`
			ID    jsontext.Value `json:"id,omitzero"`
		} `json:"equipped"`
	}
	payload, inString := strictjson.Text([]byte(raw))
	if !inString {
		payload = raw
	}
	data := jsontext.Value(strings.TrimPrefix(payload, "\ufeff"))
	if data.Kind() != '{' || strictjson.Deeper(data, catalog.MaxDepth) || json.Unmarshal(data, &kept) != nil {
		return MalformedLoadout
	}
	for i, entry := range kept.Equipped {
		if kind := entry.ID.Kind(); entry.Index != nil || kind != '"' && kind != '0' {
			kept.Equipped[i].ID = nil
		}
	}
	stripped := jsonout.Value(nil, kept)
	if inString {
		stripped = jsonout.String(nil, string(stripped))
	}
	return string(stripped)
}
