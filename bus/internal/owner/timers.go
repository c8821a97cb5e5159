package owner

import (
	"errors"
	"time"

	"github.com/muster/muster/domain"
)

const (
	// linger keeps a closed lobby in memory for the reads that follow its close.
	linger       = 2 * time.Second
	retryPause   = 500 * time.Millisecond
	failurePause = time.Minute
	// packAfter is how long a lobby is left alone before its state is packed. Packing and unpacking cost about as much as
	// a command.
	packAfter = 10 * time.Second
)

// doChores reads the lobby again if it lacks a record, and fires its timers.
func (l *Lobby) doChores(due chores) {
	if l.state != nil && due.noticed > l.state.Last {
		l.state = nil
	}
	if due.noticed != 0 {
		l.exists, l.failure = l.exists || l.state == nil, nil
	}
	if due.announce {
		l.publisher.Owe()
	}
	l.lingered = l.lingering && due.timer
	err := l.guard(l.catchUp)
	switch {
	case errors.Is(err, errPanicked): // It would panic again at once, and listings would wait for it for ever.
		_ = l.fail(err)
	case err != nil && l.failure == nil && l.bucket.ctx.Err() == nil:
		l.bucket.owner.sampledLog.Warn().Err(err).Str("lobby", string(l.id)).Msg("a lobby's timers are held up")
	}
}

// catchUp leaves the lobby loaded, with no timer due and its views published.
func (l *Lobby) catchUp() error {
	if _, err := l.step(nil); err != nil {
		return err
	}
	l.publisher.CatchUp(l.state.Views)
	return nil
}

// schedule sets the timer for the next thing that the lobby has to do unasked. That may be to pack its state.
func (l *Lobby) schedule(timerFired bool) {
	now := l.bucket.owner.Now()
	if !timerFired {
		l.packAt = now.Add(packAfter)
	}
	wait, needed := l.nextWake(now)
	switch untilPack := l.packAt.Sub(now); {
	case l.state == nil, l.lingering:
	case untilPack > 0:
		wait = min(wait, untilPack)
	case wait > packAfter:
		l.state.Pack()
	}
	switch {
	case !needed:
	case l.timer == nil:
		l.timer = l.bucket.owner.AfterFunc(wait, l.wake)
	default:
		l.timer.Reset(wait)
	}
}

func (l *Lobby) nextWake(now time.Time) (time.Duration, bool) {
	switch {
	case l.failure != nil:
		return failurePause, true
	case l.state == nil:
		return retryPause, l.exists
	}
	due, live := l.state.Rules.NextStep(domain.Env{Resumed: l.resumedAt(), Beat: l.beat})
	l.lingering = !live
	if l.lingering {
		return linger, l.exists
	}
	if l.stalled {
		due = l.state.Views.Lobby().ExpiresAt // Its close is the one record that needs no room.
	}
	return max(l.publisher.Wait(l.state.Views, now, due.Sub(now)), 0), true
}
