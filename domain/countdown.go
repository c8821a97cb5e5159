package domain

import (
	"slices"
	"time"
)

// isWaiting reports whether an open lobby has any reason not to start. The countdown view lists the reasons.
func (d *decision) isWaiting() bool {
	switch s := &d.settings; {
	case d.locked, s.StartWhen == "manual", s.StartWhen == "full" && len(d.players) < s.MaxPlayers:
		return true
	}
	return slices.ContainsFunc(d.players, d.holdsUp) || !d.hasMinPlayers()
}

func (d *decision) holdsUp(m *member) bool {
	s := &d.settings
	return !m.bot && (!m.connected ||
		m.team == NoTeam && len(d.teams) > 0 ||
		m.pick == nil && (s.RequireCharacter || s.RequireVerified) ||
		s.RequireVerified && !m.pick.verified ||
		s.StartWhen == "ready" && !m.ready)
}

func (d *decision) hasMinPlayers() bool {
	return d.count((*member).isConnectedHuman) >= d.settings.MinPlayers
}

// Start begins the countdown without waiting for anything.
type Start struct{}

func (Start) decide(d *decision) error {
	if err := d.needOpen(); err != nil {
		return err
	}
	if d.count((*member).isConnectedHuman) == 0 {
		return refuse(CodeNotEnoughPlayers, "a match needs at least one connected human player")
	}
	d.startCountdown()
	return nil
}

func (d *decision) startCountdown() {
	d.emit(CountdownStarted{Deadline: d.settings.Countdown.after(d.at)})
	d.clearReady("countdown")
	if d.settings.Countdown == 0 {
		d.startMatch()
	}
}

// CountdownStarted says when the match is to start.
type CountdownStarted struct {
	Deadline time.Time `json:"deadline"`
}

func (e CountdownStarted) apply(l *Lobby) { l.phase, l.deadline = PhaseCountdown, e.Deadline }

// CancelCountdown stops a running countdown.
type CancelCountdown struct{}

func (CancelCountdown) decide(d *decision) error {
	if d.phase != PhaseCountdown {
		return refuse(CodeNoCountdown, "no countdown is running")
	}
	d.emit(CountdownCancelled{Reason: "cancelled"})
	return nil
}

// cancelForLoss follows a human player's leave or drop.
func (d *decision) cancelForLoss(reason string) {
	if d.phase == PhaseCountdown && (d.settings.CancelOnLeave || !d.hasMinPlayers()) {
		d.emit(CountdownCancelled{Reason: reason})
	}
}

// CountdownCancelled says that the lobby is open again. Reason is cancelled, unready, player_left or player_disconnected.
type CountdownCancelled struct {
	Reason string `json:"reason"`
}

func (CountdownCancelled) apply(l *Lobby) { l.phase, l.deadline = PhaseOpen, time.Time{} }

func (d *decision) setStartTimer() {
	wanted := d.phase == PhaseOpen && !d.locked && d.settings.StartAfter > 0 && d.hasMinPlayers()
	switch running := !d.startsAt.IsZero(); {
	case wanted && (!running || d.restarted):
		d.emit(StartTimerChanged{StartsAt: new(d.settings.StartAfter.after(d.at))})
	case running && !wanted:
		d.emit(StartTimerChanged{})
	}
}

// StartTimerChanged says when start_after is to begin the countdown, or with nil that it no longer is.
type StartTimerChanged struct {
	StartsAt *time.Time `json:"starts_at"`
}

func (e StartTimerChanged) apply(l *Lobby) {
	l.startsAt = time.Time{}
	if e.StartsAt != nil {
		l.startsAt = *e.StartsAt
	}
}
