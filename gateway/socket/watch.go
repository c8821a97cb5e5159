package socket

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/muster/muster/bus/watch"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/protocol"
)

// sink writes the updates of one watch to a socket. It is a [watch.Sink].
type sink struct {
	session *session
	// These are the session's. With thousands of sockets, reading the session for each patch would miss the processor's cache.
	link   *link
	holder *holder
	room   int
	// lobby is empty for a watch of anything else.
	lobby domain.LobbyID
	// watch is nil until the owner has answered.
	watch atomic.Pointer[watch.Watch]
	// ended is set once no more is to come.
	ended atomic.Bool
	timed atomic.Bool
	// updatedAt is by the real clock. Only Take uses it.
	updatedAt time.Time
}

func (s *session) newSink(lobby domain.LobbyID) *sink {
	return &sink{session: s, link: s.link, holder: &s.server.holder, room: s.bounds.updateBytes, lobby: lobby}
}

// openWatch returns once the socket has been sent the first update, or has had no room for it.
func (s *session) openWatch(ctx context.Context, lobby domain.LobbyID, request watch.Request) (*sink, error) {
	k := s.newSink(lobby)
	s.mu.Lock()
	s.sinks = append(s.sinks, k)
	s.mu.Unlock()
	w, err := s.server.cfg.Bus.Watch(ctx, request, k)
	if err != nil {
		k.end()
		return nil, err
	}
	k.watch.Store(w)
	w.Resume() // The socket may have found room before it knew the watch.
	return k, nil
}

// Take sends an update's frames. It refuses them if the reader is behind, who gets a whole state once they have caught up.
func (k *sink) Take(u *watch.Update) bool {
	s := k.session
	if u.Lossy {
		mayWait := k.expectsMore(time.Now())
		for _, frame := range u.Frames {
			s.offerRelay(outgoing{frame: frame.Data, about: k, mayWait: mayWait})
		}
		return true
	}
	if k.lobby == "" {
		own := *u
		own.Frames = s.caller.(*player).takeOwn(u.Frames)
		u = &own
	}
	if !k.write(u) {
		return false
	}
	if slices.ContainsFunc(u.Frames, func(f watch.Frame) bool { return f.Name == protocol.OpDropped }) {
		s.bye(errGivenUp) // Another process has taken this one for dead.
	}
	if k.timed.Load() != u.Timed && !k.timed.Swap(u.Timed) {
		s.schedulePing()
	}
	if u.Last {
		k.end()
	}
	return true
}

var errGivenUp = domain.Refuse(codeRestarting, "this process was cut off for so long that the player was dropped; connect again")

// expectsMore counts an update, and reports whether both the process and the watch are busy.
func (k *sink) expectsMore(now time.Time) bool {
	busy := k.holder.countUpdate(now) && now.Sub(k.updatedAt) < quietTime
	k.updatedAt = now
	return busy
}

func (k *sink) write(u *watch.Update) bool {
	l, now := k.link, time.Now()
	busy := k.expectsMore(now)
	// A player's own state changes with their joins and leaves.
	replyFollows := (u.Own || k.lobby == "") && k.session.answering.Load() > 0
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.backlog() > k.room && !l.ended {
		return false
	}
	if u.Last {
		k.ended.Store(true) // No relay follows the left.
	}
	for i := range u.Frames {
		if text := u.Frames[i].Data; text != nil {
			l.add(text)
		}
	}
	if busy || replyFollows {
		k.holder.hold(l, now)
	} else {
		l.flush()
	}
	return true
}

// Fail closes the socket, whose client then connects and joins again.
func (k *sink) Fail(err error) { k.session.bye(err) }

func (k *sink) end() {
	k.ended.Store(true)
	s := k.session
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sinks = slices.DeleteFunc(s.sinks, func(other *sink) bool { return other == k })
}

// close ends a watch from the socket's side. It reports false for one that has ended, or has yet to open.
func (k *sink) close() bool {
	w := k.watch.Load()
	if w == nil {
		return false
	}
	w.Close()
	wasOpen := !k.ended.Swap(true)
	k.end()
	return wasOpen
}

// watching returns the socket's watch of a lobby, or nil.
func (s *session) watching(lobby domain.LobbyID) *sink {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, k := range s.sinks {
		if k.lobby == lobby && !k.ended.Load() {
			return k
		}
	}
	return nil
}

func (s *session) allSinks() []*sink {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.sinks)
}

func (s *session) lobbySinks() []*sink {
	return slices.DeleteFunc(s.allSinks(), func(k *sink) bool { return k.lobby == "" || k.ended.Load() })
}

// resumeWatches is called when a reader has caught up.
func (s *session) resumeWatches() {
	for _, k := range s.allSinks() {
		if w := k.watch.Load(); w != nil {
			w.Resume()
		}
	}
}

// needRoom refuses one more lobby for a socket that has as many as it may.
func (s *session) needRoom() error {
	if len(s.lobbySinks()) >= s.bounds.lobbies {
		return rateLimited("a socket may be in %d lobbies at once", s.bounds.lobbies)
	}
	return nil
}

// awaitRevision waits until the socket has been sent the state that shows a command, if it watches that lobby.
func (s *session) awaitRevision(ctx context.Context, lobby domain.LobbyID, revision domain.Revision) {
	if k := s.watching(lobby); k != nil && revision != 0 {
		k.watch.Load().Reach(ctx, revision)
	}
}
