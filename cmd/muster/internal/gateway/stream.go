package gateway

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/projections"
)

// closedID is the id of the last event of a closed lobby's stream. An EventSource connects again whenever a stream
// ends, and only a 204 stops it.
const closedID = "closed"

// streamedViews has the published views, in the order in which a stream begins with them.
var streamedViews = slices.DeleteFunc(projections.Names(), func(name string) bool { return !slices.Contains(protocol.PublishedViews(), name) })

func (g *Gateway) stream(x *exchange) error {
	player, after, err := x.query()
	if err != nil {
		return err
	}
	after = cmp.Or(x.r.Header.Get("Last-Event-ID"), after)
	if after == closedID {
		x.w.WriteHeader(http.StatusNoContent)
		return nil
	}
	return g.eventStream(x, func(ctx context.Context, send sendEvent) error {
		options := client.WatchOptions{Views: streamedViews, Records: true, Viewer: player, After: after}
		for message, err := range x.backend.Client.Watch(ctx, x.lobby(), options) {
			if err != nil {
				return err
			}
			if err := send(message.Kind, message.Cursor, message.JSON); err != nil {
				return err
			}
		}
		return send(endEvent, closedID, g.explain(x.r, refuse(domain.CodeLobbyClosed, "the lobby is closed")))
	})
}
