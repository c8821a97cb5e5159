package gateway

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"iter"
	"net/http"
	"sync"
	"time"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

const (
	// endEvent is a stream's last, and says why.
	endEvent = "end"
	// closedID is the id of the end of a closed lobby's stream. An EventSource connects again after any end, until
	// it is answered with 204.
	closedID = "closed"
)

var streamedViews = []string{projections.ViewLobby, projections.ViewCountdown, projections.ViewRoster}

func (g *Gateway) stream(x *exchange) error {
	player, after, err := x.query()
	if err != nil {
		return err
	}
	if after = cmp.Or(x.r.Header.Get("Last-Event-ID"), after); after == closedID {
		x.w.WriteHeader(http.StatusNoContent)
		return nil
	}
	if x.backend, err = g.admit(g.streams, g.cfg.MaxStreams, "streams"); err != nil {
		return err
	}
	defer g.streams.Release(1)
	ctx, cancel := until(x.r.Context(), g.draining)
	defer cancel()
	watch := x.backend.Client.Watch(ctx, x.lobby(), client.WatchOptions{Views: streamedViews, Records: true, Viewer: player, After: after})
	return g.relayWatch(ctx, x, watch)
}

// relayWatch returns an error only before the first event, while it can still be a status.
func (g *Gateway) relayWatch(ctx context.Context, x *exchange, watch iter.Seq2[client.Message, error]) error {
	var events *eventWriter
	id, reason := closedID, refuse(domain.CodeLobbyClosed, "the lobby is closed")
	for message, err := range watch {
		if err != nil {
			if id, reason = "", err; ctx.Err() != nil {
				reason = errStopping
			}
			break
		}
		if events == nil {
			events = openEvents(x.w, g.cfg.Heartbeat, g.cfg.SlowReader)
			defer events.close()
		}
		if x.r.Method == http.MethodHead || events.send(message.Kind, message.Cursor, message.JSON) != nil {
			return nil
		}
	}
	if events == nil {
		return reason
	}
	_ = events.send(endEvent, id, g.explain(x.r, reason)) // The reader may be what has gone.
	return nil
}

// eventWriter writes server-sent events, and heartbeats between them.
type eventWriter struct {
	patience time.Duration
	stop     chan struct{}
	beating  sync.WaitGroup

	mu sync.Mutex
	w  http.ResponseWriter
}

func openEvents(w http.ResponseWriter, heartbeat, patience time.Duration) *eventWriter {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // Or nginx holds events back.
	e := &eventWriter{w: w, patience: patience, stop: make(chan struct{})}
	e.beating.Go(func() { e.beat(heartbeat) })
	return e
}

func (e *eventWriter) close() {
	close(e.stop)
	e.beating.Wait()
	// The server has yet to write the end of the body.
	_ = http.NewResponseController(e.w).SetWriteDeadline(time.Now().Add(e.patience))
}

// beat keeps proxies from closing a quiet stream. A write that fails also ends the request's context.
func (e *eventWriter) beat(interval time.Duration) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-e.stop:
			return
		case <-ticker.C:
			if e.write(": heartbeat\n\n") != nil {
				return
			}
		}
	}
}

func (e *eventWriter) send(name, id string, data []byte) error {
	head := "event: " + name + "\n"
	if id != "" {
		head += "id: " + id + "\n"
	}
	// In JSON a line break can only stand between values, so it can go.
	if bytes.ContainsAny(data, "\r\n") {
		data = bytes.Join(bytes.FieldsFunc(data, func(r rune) bool { return r == '\r' || r == '\n' }), nil)
	}
	return e.write(head + "data: " + string(data) + "\n\n")
}

// write fails if the reader does not take the text in time. Between writes there is no deadline.
func (e *eventWriter) write(text string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	control := http.NewResponseController(e.w)
	if err := control.SetWriteDeadline(time.Now().Add(e.patience)); err != nil {
		return err
	}
	if _, err := io.WriteString(e.w, text); err != nil {
		return err
	}
	if err := control.Flush(); err != nil {
		return err
	}
	return control.SetWriteDeadline(time.Time{})
}
