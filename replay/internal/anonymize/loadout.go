package anonymize

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/replay/internal/jsondiff"
)

// loadout drops the keys that the catalog ignores, where games keep account ids. A malformed loadout could
// hold anything, so it is replaced by a fixed text that is malformed too.
func (w rewriter) loadout(owner domain.PlayerID, raw jsontext.Value) []byte {
	var kept struct {
		Equipped []struct {
			Slot  string         `json:"slot"`
			Index *float64       `json:"catalog_index,omitzero"`
			ID    jsontext.Value `json:"id,omitzero"`
		} `json:"equipped"`
	}
	payload := strings.TrimPrefix(jsondiff.Text(raw), "\ufeff")
	if w.wasMalformed(owner) || json.Unmarshal([]byte(payload), &kept) != nil {
		return []byte(`"not a loadout"`)
	}
	stripped := jsonout.Value(nil, kept)
	if raw.Kind() == '"' {
		return jsonout.String(nil, string(stripped))
	}
	return stripped
}

func (w rewriter) wasMalformed(owner domain.PlayerID) bool {
	if refusal := w.original.Error; refusal != nil {
		return refusal.Code == domain.CodeInvalidLoadout
	}
	return slices.ContainsFunc(w.original.Events, func(e domain.Event) bool {
		rejected, ok := e.(domain.SelectionRejected)
		return ok && rejected.Player == owner && rejected.Reason == string(domain.CodeInvalidLoadout)
	})
}
