package why

import (
	"fmt"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
	"github.com/muster/muster/replay/internal/story"
	"github.com/muster/muster/replay/internal/words"
)

func (c *Causes) explainStart(views *projections.Views, end time.Time) []string {
	countdown := views.Countdown(end)
	paragraph := []string{c.verdict(views, countdown, end)}
	if c.countdown != nil {
		return append(paragraph, c.explainCountdown())
	}
	for _, wait := range c.waits.present {
		paragraph = append(paragraph, c.explainWait(wait, views, end)...)
	}
	if c.cancelled != nil {
		paragraph = append(paragraph, fmt.Sprintf("A countdown was cancelled at %s, when %s.", where(c.cancelled), deed(c.cancelled)))
	}
	if at := countdown.StartsAt; at != nil {
		paragraph = append(paragraph, fmt.Sprintf("The start timer was to begin the countdown anyway at %s.", words.Clock(*at)))
	}
	return append(paragraph, refusal(c.refusedStart)...)
}

func (c *Causes) verdict(views *projections.Views, countdown projections.Countdown, end time.Time) string {
	lobby, open := c.opened.Lobby, words.Duration(end.Sub(c.opened.At))
	now := fmt.Sprintf("At revision %d (%s), lobby %s", views.Revision(), words.Clock(end), lobby)
	switch countdown.Phase {
	case domain.PhaseOpen:
		return fmt.Sprintf("%s had been open for %s and had not started round %d.", now, open, countdown.Round)
	case domain.PhaseCountdown:
		return fmt.Sprintf("%s was counting down to round %d, due at %s.", now, countdown.Round, words.Clock(*countdown.Deadline))
	case domain.PhaseStarted:
		return fmt.Sprintf("%s was playing round %d, which started at %s.", now, countdown.Round, where(c.started))
	}
	closed := fmt.Sprintf("Lobby %s closed at %s%s", lobby, where(c.closed), story.Closing(*views.Lobby().ClosedReason))
	switch {
	case c.started != nil:
		return fmt.Sprintf("%s, during round %d, which started at %s.", closed, countdown.Round, where(c.started))
	case c.countdown != nil:
		return fmt.Sprintf("%s, during the countdown to round %d.", closed, countdown.Round)
	case c.rounds > 0:
		return fmt.Sprintf("%s. It had played %s, and been open again for %s.", closed, words.Count(c.rounds, "round"), open)
	}
	return fmt.Sprintf("%s. It was open for %s and never started.", closed, open)
}

func (c *Causes) explainCountdown() string {
	r := c.countdown
	began := fmt.Sprintf("The countdown began at %s, %s after the lobby opened, when %s", where(r), words.Duration(r.At.Sub(c.opened.At)), deed(r))
	if r.Command.Type == "start" || r.Command.Timer == "start" {
		return began + ", which waits for nobody."
	}
	return began + " and nothing was left to wait for."
}

func (c *Causes) explainWait(wait projections.Wait, views *projections.Views, end time.Time) []string {
	since := c.waits.since[wait]
	span := fmt.Sprintf("for %s, since %s", words.Duration(end.Sub(since.At)), where(since))
	if wait.Player != "" {
		return c.explainHolder(wait, span)
	}
	settings := views.Lobby().Settings
	switch wait.Reason {
	case "shutdown_lock":
		return []string{fmt.Sprintf("It had been locked for shutdown at %s, and could never start after that.", where(c.locked))}
	case "min_players":
		connected := 0
		for _, p := range c.seated {
			if !p.bot && p.dropped == nil {
				connected++
			}
		}
		return []string{fmt.Sprintf("It had %s and min_players is %d. It had been short %s.",
			words.Count(connected, "connected human player"), settings.MinPlayers, span)}
	case "manual_start":
		return []string{"It was waiting for a `start` command, since start_when is manual."}
	case "free_seats":
		return []string{fmt.Sprintf("It had filled %d of its %d seats, and start_when is full.", len(c.seated), settings.MaxPlayers)}
	}
	return []string{fmt.Sprintf("It had been waiting for %s %s.", wait.Reason, span)}
}

func (c *Causes) explainHolder(wait projections.Wait, span string) []string {
	p := c.person(wait.Player)
	state, detail, topic := "been "+wait.Reason, "", ""
	switch wait.Reason {
	case "not_arrived":
		state, detail, topic = "had a reserved seat without arriving", "It was held until "+words.Clock(p.heldUntil)+".", "join"
	case "disconnected":
		state, detail, topic = "been disconnected", "Their seat was held until "+words.Clock(p.heldUntil)+".", "join"
	case "no_team":
		state, detail, topic = "had no team", c.whyNoTeam(), "team"
	case "no_character":
		state, detail, topic = "had no character", c.whyNoCharacter(p), "pick"
	case "unverified":
		state, detail, topic = "had an unverified pick", "require_verified is on, so the game server has to send `verify_selection`.", "verify"
	case "not_ready":
		state, detail, topic = "not been ready", c.whyNotReady(p), "ready"
	}
	sentence := fmt.Sprintf("%s had %s %s. %s", wait.Player, state, span, detail)
	for _, refused := range refusal(p.refused[topic]) {
		sentence += " " + refused
	}
	return []string{sentence}
}

func (c *Causes) whyNoCharacter(p *person) string {
	if p.lostPick == nil {
		return "The lobby requires one, and they had not picked."
	}
	return fmt.Sprintf("At revision %d, %s.", p.lostPick.record.Revision, c.scene.Event(p.lostPick.event, p.lostPick.record.At).Text)
}

func (c *Causes) whyNotReady(p *person) string {
	if p.unreadied == nil {
		return "They had never readied."
	}
	r := p.unreadied.record
	switch e := p.unreadied.event.(type) {
	case domain.PlayerDisconnected:
		return fmt.Sprintf("They had not readied since they dropped at revision %d.", r.Revision)
	case domain.ReadyCleared:
		if e.Reason == "countdown" {
			return fmt.Sprintf("The countdown of revision %d un-readied everyone, and they had not readied again.", r.Revision)
		}
		setting := ""
		if e.Reason != "settings" {
			setting = " (ready_reset is " + c.scene.Settings.ReadyReset + ")"
		}
		return fmt.Sprintf("They were ready until revision %d, when %s, which un-readied everyone%s.", r.Revision, deed(r), setting)
	}
	if topics[r.Command.Type] == "ready" {
		return fmt.Sprintf("They took their ready back at revision %d.", r.Revision)
	}
	return fmt.Sprintf("They were ready until revision %d, when %s: a change of pick or team un-readies a player.", r.Revision, deed(r))
}
