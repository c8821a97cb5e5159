package socket

import (
	"sync"
)

const (
	// relayWindow is how many bytes of relays may be on their way to a peer.
	relayWindow = 32 << 10
	// relayRoom is how many more may wait for that peer. Past it the oldest are dropped.
	relayRoom = 256 << 10
)

// relayQueue holds relays back until the peer has read the earlier ones, which a pong shows.
//
// A write succeeds as long as the kernels and proxies on the way have room, and they take hundreds of kilobytes. Without
// this queue, anyone in the lobby could put half a minute of relays ahead of a slow reader's states and pings.
type relayQueue struct {
	mu           sync.Mutex
	waiting      []outgoing
	waitingBytes int
	unreadBytes  int
	confirming   bool
}

// offerRelay sends a relay, unless the peer is too far behind. It does not block.
func (s *session) offerRelay(relay outgoing) {
	q := &s.relays
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting, q.waitingBytes = append(q.waiting, relay), q.waitingBytes+len(relay.frame)
	for q.waitingBytes > relayRoom {
		q.takeOldest()
	}
	s.releaseRelays()
}

func (q *relayQueue) takeOldest() (oldest outgoing) {
	oldest, q.waiting[0] = q.waiting[0], outgoing{}
	q.waiting, q.waitingBytes = q.waiting[1:], q.waitingBytes-len(oldest.frame)
	return oldest
}

// releaseRelays passes on what fits in the window. The caller holds the queue's lock.
func (s *session) releaseRelays() {
	q := &s.relays
	for len(q.waiting) > 0 && q.unreadBytes < relayWindow {
		if relay := q.takeOldest(); s.offer(relay, relayRoom) {
			q.unreadBytes += len(relay.frame)
		}
	}
	if q.unreadBytes >= relayWindow/2 && !q.confirming {
		q.confirming = true
		sent := q.unreadBytes
		s.background(func() { s.confirmRelays(sent) })
	}
}

func (s *session) confirmRelays(sent int) {
	if s.roundTrip(s.open) != nil {
		return // The socket has closed.
	}
	q := &s.relays
	q.mu.Lock()
	defer q.mu.Unlock()
	q.unreadBytes, q.confirming = q.unreadBytes-sent, false
	s.releaseRelays()
}
