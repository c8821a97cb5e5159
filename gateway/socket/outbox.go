package socket

import (
	"context"
	"errors"
	"time"

	"github.com/coder/websocket"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/protocol"
)

// byeTimeout is how long a peer has to take its bye and close.
const byeTimeout = 2 * time.Second

type outgoing struct {
	frame []byte
	// about is the watch whose left the frame must not follow, or nil.
	about *sink
	// mayWait lets the frame be held back for the next.
	mayWait bool
}

// offer sends a frame, with any that were held back, unless so many bytes are waiting already, or it is about a
// watch that has ended.
func (s *session) offer(out outgoing, room int) bool {
	l := s.link
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.backlog() > room || out.about != nil && out.about.ended.Load() {
		return false
	}
	if l.add(out.frame); out.mayWait {
		s.server.holder.hold(l, time.Now())
	} else {
		l.flush()
	}
	return true
}

// send sends a frame that must not be lost. A reader who is too far behind for it gets a bye instead.
func (s *session) send(frame []byte) {
	if !s.offer(outgoing{frame: frame}, s.bounds.outboxBytes) {
		s.bye(domain.Refuse(domain.CodeOverloaded, "too many replies are waiting for this socket to read them"))
	}
}

// reply answers a request with the protocol's reply or, if there is none, with err.
func (s *session) reply(req *request, reply []byte, err error) {
	if reply == nil {
		reply = protocol.EncodeReply(struct{}{}, err)
	}
	if err != nil && protocol.CodeOf(err) == "" && !errors.Is(err, context.Canceled) {
		s.server.cfg.Log.Error().Err(err).Str("op", req.Op).Msg("a socket's request failed")
	}
	s.server.metrics.countReply(protocol.CodeOf(err))
	buffer := spareBuffers.Get().(*[]byte)
	defer release(buffer)
	*buffer = appendReply(*buffer, req.Ref, reply)
	s.send(*buffer)
}

// bye closes the socket after the frames that are waiting. Only the first reason counts.
func (s *session) bye(reason error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	bye := byeFor(reason)
	if !s.closedAt.IsZero() || !s.byeSent.CompareAndSwap(nil, bye) {
		return
	}
	s.server.metrics.byes.WithLabelValues(string(bye.Code)).Inc()
	l := s.link
	_ = l.SetDeadline(time.Now().Add(byeTimeout)) // It fails only on a closed connection.
	l.mu.Lock()
	l.add(jsonout.Value(nil, bye))
	l.ended = true
	l.mu.Unlock()
	// The closing frame takes the bye with it.
	s.start(func() { _ = s.conn.Close(closeStatus(bye.Code), string(bye.Code)) }) // The peer may have gone.
}

func (s *session) leaving() bool { return s.byeSent.Load() != nil }

func closeStatus(code domain.Code) websocket.StatusCode {
	switch code {
	case codeRestarting:
		return websocket.StatusServiceRestart
	case domain.CodeOverloaded:
		return websocket.StatusTryAgainLater
	case domain.CodeTooLarge:
		return websocket.StatusMessageTooBig
	}
	return websocket.StatusPolicyViolation
}
