package client

import (
	"bytes"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

// heldView is a view's message, with what tells it from an older or an equal one.
type heldView struct {
	name      string
	message   []byte
	published bool
	revision  domain.Revision
	asOf      time.Time // a countdown's
	content   []byte    // the view without as_of
	closed    bool      // a lobby view's
}

func parseView(name string, message []byte, published bool) (heldView, error) {
	snapshot, err := decodeSnapshot[jsontext.Value](message)
	view := heldView{name: name, message: message, published: published, revision: snapshot.Revision, content: snapshot.View}
	if err != nil || name == projections.ViewRoster {
		return view, err
	}
	var fields struct {
		AsOf         jsontext.Value `json:"as_of"`
		ClosedReason *string        `json:"closed_reason"`
	}
	err = decode(snapshot.View, &fields)
	if err == nil && fields.AsOf != nil {
		view.content = bytes.Replace(view.content, fields.AsOf, nil, 1)
		err = decode(fields.AsOf, &view.asOf)
	}
	view.closed = fields.ClosedReason != nil
	return view, err
}

func (v heldView) olderThan(other heldView) bool {
	return v.revision < other.revision || v.revision == other.revision && v.asOf.Before(other.asOf)
}

// offerViews delivers those that are wanted and are news. An answer that only repeats a view at a later revision is not.
func (w *watcher) offerViews(views []heldView) error {
	for _, view := range views {
		held := w.views[view.name]
		if view.olderThan(held) || !slices.Contains(w.options.Views, view.name) {
			continue
		}
		w.views[view.name] = view
		if bytes.Equal(view.content, held.content) && (!view.published || view.revision == held.revision) {
			continue
		}
		if err := w.emit(view.name, view.revision, view.message); err != nil {
			return err
		}
	}
	return nil
}
