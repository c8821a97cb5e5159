package owner

import (
	"errors"
	"time"

	"github.com/muster/muster/bus/internal/store"
)

const (
	// linger keeps a closed lobby in memory for the reads that follow its close.
	linger       = 2 * time.Second
	retryPause   = 500 * time.Millisecond
	failurePause = time.Minute
)

// tend does a lobby's chores.
func (l *lobby) tend(due chores) {
	if l.state != nil && due.noticed > l.state.last {
		l.state = nil
	}
	if due.noticed != 0 {
		l.exists, l.failure = l.exists || l.state == nil, nil
	}
	l.sent.owed = l.sent.owed || due.announce
	l.lingered = l.lingering && due.timer
	err := l.guard(l.catchUp)
	if err != nil && l.failure == nil && !errors.Is(err, store.ErrFull) && l.bucket.ctx.Err() == nil {
		l.bucket.host.troubles.Warn().Err(err).Str("lobby", string(l.id)).Msg("a lobby's timers are held up")
	}
}

// catchUp leaves the lobby loaded, with no timer due and its views published.
func (l *lobby) catchUp() error {
	if _, err := l.step(nil); err != nil {
		return err
	}
	l.announce()
	if _, counting := l.state.views.Deadline(); counting {
		l.publishView(countdownView)
	}
	return nil
}

// schedule sets the timer for the next thing that the lobby has to do unasked.
func (l *lobby) schedule() {
	wait, needed := l.nextWake()
	switch {
	case !needed:
	case l.timer == nil:
		l.timer = l.bucket.host.AfterFunc(wait, l.wake)
	default:
		l.timer.Reset(wait)
	}
}

func (l *lobby) nextWake() (time.Duration, bool) {
	switch {
	case l.failure != nil:
		return failurePause, true
	case l.state == nil:
		return retryPause, l.exists
	}
	due, live := l.state.rules.NextTimer(l.bucket.resumed)
	if l.lingering = !live; l.lingering {
		return linger, l.exists
	}
	now := l.bucket.host.Now()
	wait := due.Sub(now)
	if l.holdsViews() {
		wait = min(wait, viewGap, l.sent.flushedAt.Add(viewGap).Sub(now))
	}
	if l.state.stalled {
		return max(wait, retryPause), true
	}
	if deadline, counting := l.state.views.Deadline(); counting {
		// The countdown view is next due when the second that it last showed has run out.
		wait = min(wait, deadline.Add(-time.Duration(l.sent.spawnDelay-1)*time.Second).Sub(now))
	}
	return max(wait, 0), true
}
