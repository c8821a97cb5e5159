package domain

import "time"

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

// cancelForLoss cancels the countdown after a human player's leave or drop, if the settings say so.
func (d *decision) cancelForLoss(reason string) {
	if d.phase == PhaseCountdown && (d.settings.CancelOnLeave || !d.standing().HasMinPlayers()) {
		d.emit(CountdownCancelled{Reason: reason})
	}
}

// CountdownCancelled says that the lobby is open again. Reason is cancelled, unready, player_left or player_disconnected.
type CountdownCancelled struct {
	Reason string `json:"reason"`
}

func (CountdownCancelled) apply(l *Lobby) { l.phase, l.deadline = PhaseOpen, time.Time{} }

func (d *decision) setStartTimer() {
	wanted := d.phase == PhaseOpen && !d.locked && d.settings.StartAfter > 0 && d.standing().HasMinPlayers()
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
