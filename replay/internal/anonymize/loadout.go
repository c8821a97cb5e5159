package anonymize

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/protocol/personal"
)

// loadout drops the keys that the catalog ignores, where games keep account ids.
func (w rewriter) loadout(owner domain.PlayerID, raw jsontext.Value) []byte {
	if w.wasMalformed(owner) {
		return []byte(personal.MalformedLoadout)
	}
	return []byte(personal.StripLoadout(string(raw)))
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
