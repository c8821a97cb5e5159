package domain

import "time"

const (
	timerGrace    = "grace"
	timerDeadline = "deadline"
	timerStart    = "start"
	timerIdle     = "idle"
	timerExpiry   = "expiry"
)

type timer struct {
	due    time.Time
	kind   string
	player PlayerID
}

// NextTimer returns when the lobby next needs a [Lobby.Step] with no request, given [Env.Resumed].
// A lobby that is not live has no timer.
func (l *Lobby) NextTimer(resumed time.Time) (time.Time, bool) {
	t, ok := l.nextTimer(toMillis(resumed))
	return t.due, ok
}

// nextTimer looks at the timers in the order that breaks their ties.
func (l *Lobby) nextTimer(resumed time.Time) (timer, bool) {
	if l.phase == "" || l.phase == PhaseClosed {
		return timer{}, false
	}
	var next timer
	consider := func(due time.Time, kind string, player PlayerID) {
		if !due.IsZero() && (next.kind == "" || due.Before(next.due)) {
			next = timer{due: due, kind: kind, player: player}
		}
	}
	if m := l.nextGrace(); m != nil {
		consider(m.heldUntil, timerGrace, m.id)
	}
	consider(l.deadline, timerDeadline, "")
	consider(l.startsAt, timerStart, "")
	timeout := l.settings.IdleTimeout
	if l.phase == PhaseStarted {
		timeout = l.settings.MatchIdleTimeout
	}
	consider(timeout.after(latest(l.idleSince, resumed)), timerIdle, "")
	consider(l.expiresAt, timerExpiry, "")
	return next, true
}

func (l *Lobby) nextGrace() *member {
	var next *member
	for _, members := range [][]*member{l.players, l.spectators} {
		for _, m := range members {
			if m.connected || m.heldUntil.IsZero() || m.role == RolePlayer && l.gracesPaused() {
				continue
			}
			if next == nil || m.heldUntil.Before(next.heldUntil) || m.heldUntil.Equal(next.heldUntil) && m.joined < next.joined {
				next = m
			}
		}
	}
	return next
}

func (l *Lobby) gracesPaused() bool { return l.phase == PhaseStarted && !l.settings.JoinInProgress }

// fire writes a timer's record. Each case emits an event that clears its timer.
func (l *Lobby) fire(t timer, env Env) *Record {
	d := l.newDecision(t.due, env)
	d.record.Command = StoredCommand{Type: TickType, Timer: t.kind, Player: t.player}
	l.begin(d.record)
	switch t.kind {
	case timerGrace:
		d.remove(l.find(t.player), leftTimeout)
	case timerDeadline:
		d.startMatch()
	case timerStart:
		d.startCountdown()
	case timerIdle:
		d.emit(LobbyClosed{Reason: closedIdle})
	case timerExpiry:
		d.emit(LobbyClosed{Reason: closedExpired})
	}
	d.reconcile()
	l.finish(d.record)
	return d.record
}
