package gateway

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"
)

// endEvent is the last event of a stream, and says why it ends.
const endEvent = "end"

// errReaderGone ends a stream that nobody reads.
var errReaderGone = errors.New("the stream's reader has gone")

// sendEvent writes one server-sent event, whose data is JSON. Without a name it writes only the id, if there is one.
type sendEvent func(name, id string, data []byte) error

// eventStream answers with the events that source sends, until source returns. An error before the first event
// becomes the response's status, and a later one becomes an end event.
func (g *Gateway) eventStream(x *exchange, source func(context.Context, sendEvent) error) error {
	backend, err := g.admit(g.streams, g.cfg.MaxStreams, "streams")
	if err != nil {
		return err
	}
	defer g.streams.Release(1)
	x.backend = backend
	ctx, cancel := until(x.r.Context(), g.draining)
	defer cancel()
	events := &eventWriter{w: x.w, headOnly: x.r.Method == http.MethodHead, heartbeat: g.cfg.Heartbeat, patience: g.cfg.SlowReader}
	defer events.close()

	err = source(ctx, events.send)
	switch {
	case err == nil || errors.Is(err, errReaderGone):
		return nil
	case ctx.Err() != nil:
		err = errStopping
	}
	if events.timer == nil {
		return err
	}
	_ = events.send(endEvent, "", g.explain(x.r, err)) // A reader who has gone needs no reason.
	return nil
}

// eventWriter writes server-sent events, and heartbeats that keep proxies from closing a quiet stream.
type eventWriter struct {
	headOnly            bool
	heartbeat, patience time.Duration

	mu     sync.Mutex
	w      http.ResponseWriter
	timer  *time.Timer // for the next heartbeat; nil until the response has begun
	closed bool
}

func (e *eventWriter) send(name, id string, data []byte) error {
	var head []byte
	if name != "" {
		head = append(head, "event: "+name+"\n"...)
	}
	if id != "" {
		head = append(head, "id: "+id+"\n"...)
	}
	if name == "" {
		return e.write(head, []byte("\n"))
	}
	// In JSON a line break can only stand between values, so removing it changes nothing.
	if bytes.IndexByte(data, '\n') >= 0 || bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.Join(bytes.FieldsFunc(data, func(r rune) bool { return r == '\r' || r == '\n' }), nil)
	}
	return e.write(append(head, "data: "...), data, []byte("\n\n"))
}

// write fails if the reader does not take the parts in time. Between writes there is no deadline.
func (e *eventWriter) write(parts ...[]byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.timer == nil {
		e.w.Header().Set("Content-Type", "text/event-stream")
		e.w.Header().Set("X-Accel-Buffering", "no") // Without it, nginx holds events back.
		// A heartbeat that fails also ends the request's context, and so the stream.
		e.timer = time.AfterFunc(e.heartbeat, func() { _ = e.write([]byte(": heartbeat\n\n")) })
	}
	if e.closed || e.headOnly {
		return errReaderGone
	}
	control := http.NewResponseController(e.w)
	err := control.SetWriteDeadline(time.Now().Add(e.patience))
	for _, part := range parts {
		_, _ = e.w.Write(part) // Flush reports a write that failed.
	}
	if errors.Join(err, control.Flush(), control.SetWriteDeadline(time.Time{})) != nil {
		return errReaderGone
	}
	e.timer.Reset(e.heartbeat)
	return nil
}

// close waits for a heartbeat that is being written, and allows no more.
func (e *eventWriter) close() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	if e.timer != nil {
		e.timer.Stop()
		// The server has yet to write the end of the body.
		_ = http.NewResponseController(e.w).SetWriteDeadline(time.Now().Add(e.patience))
	}
}
