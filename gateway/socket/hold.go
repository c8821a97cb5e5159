package socket

import (
	"sync"
	"time"
)

// Under load, a patch or a relay waits a moment for the next frame to the same socket, so that both share one write. These times
// are by the real clock.
const (
	// longestHold leaves a little of the promised 25 ms for the write itself.
	longestHold = 23 * time.Millisecond
	// batchTime is for how long the links that are held share one timer.
	batchTime = 2 * time.Millisecond
	// maxHeldBytes is more than a write can carry at no further cost.
	maxHeldBytes = 16 << 10

	// A process is under load once it has had busyUpdates for its sockets within busyWindow, and through the next window.
	busyUpdates = 1000
	busyWindow  = 100 * time.Millisecond
	// quietTime is the gap between a lobby's updates past which no further one is expected soon.
	quietTime = 100 * time.Millisecond
)

// holder writes held frames when they are due. It is safe for concurrent use.
type holder struct {
	mu        sync.Mutex
	batch     *heldLinks // that still takes links
	windowEnd time.Time
	updates   int // in this window
	busyUntil time.Time
}

// heldLinks are flushed by one timer.
type heldLinks struct {
	began time.Time
	links []*link
}

// countUpdate reports whether the process is under load.
func (h *holder) countUpdate(now time.Time) (busy bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if now.After(h.windowEnd) {
		h.windowEnd, h.updates = now.Add(busyWindow), 0
	}
	if h.updates++; h.updates == busyUpdates {
		h.busyUntil = h.windowEnd.Add(busyWindow)
	}
	return now.Before(h.busyUntil)
}

// hold has a link flushed within longestHold, unless something flushes it sooner. The caller holds the link's lock.
func (h *holder) hold(l *link, now time.Time) {
	if l.backlog() >= maxHeldBytes {
		l.flush()
		return
	}
	if l.heldFor != nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.batch == nil || now.Sub(h.batch.began) > batchTime {
		batch := &heldLinks{began: now}
		h.batch = batch
		time.AfterFunc(longestHold, func() { h.flush(batch) })
	}
	h.batch.links, l.heldFor = append(h.batch.links, l), h.batch
}

func (h *holder) flush(batch *heldLinks) {
	h.mu.Lock()
	if h.batch == batch {
		h.batch = nil
	}
	h.mu.Unlock()
	for _, l := range batch.links {
		l.mu.Lock()
		if l.heldFor == batch {
			l.flush()
		}
		l.mu.Unlock()
	}
}
