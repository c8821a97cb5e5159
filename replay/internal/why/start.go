package why

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
	"github.com/muster/muster/replay/internal/story"
	"github.com/muster/muster/replay/internal/words"
)

func (c *Causes) explainStart(views *projections.Views, asked domain.PlayerID, end time.Time) []string {
	countdown := views.Countdown(end)
	paragraph := []string{c.verdict(views, countdown, end)}
	if c.countdown != nil {
		return append(paragraph, c.explainCountdown())
	}
	paragraph = append(paragraph, c.explainWaits(asked, end)...)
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
		return began + ". That does not wait for anyone."
	}
	return began + " and nothing was left to wait for."
}

// explainWaits gives a sentence to each wait of the lobby itself, of the first few players, and of the one asked about.
func (c *Causes) explainWaits(asked domain.PlayerID, end time.Time) []string {
	var sentences, reasons []string
	others := map[string][]domain.PlayerID{}
	for _, wait := range c.waits.present {
		if len(sentences) >= mostHolders && wait.Player != asked {
			if others[wait.Reason] == nil {
				reasons = append(reasons, wait.Reason)
			}
			others[wait.Reason] = append(others[wait.Reason], wait.Player)
			continue
		}
		since := c.waits.since[wait]
		waited := "had waited " + words.Duration(end.Sub(since.At))
		if end.Equal(since.At) {
			waited = "was waiting"
		}
		sentences = append(sentences, fmt.Sprintf("It %s for %s, since %s. %s", waited, awaited(wait.Reason, string(wait.Player)), where(since), c.detail(wait)))
	}
	for _, reason := range reasons {
		sentences = append(sentences, fmt.Sprintf("It was also waiting for %s.", awaited(reason, words.List(others[reason]))))
	}
	return sentences
}

// awaited completes "it was waiting for".
func awaited(reason, who string) string {
	return who + cmp.Or(map[string]string{
		"shutdown_lock": "its shutdown", "min_players": "more players", "manual_start": "a `start` command", "free_seats": "its seats to fill",
		"not_arrived": " to arrive", "disconnected": " to reconnect", "no_team": " to get a team",
		"no_character": " to pick a character", "unverified": " to have a pick verified", "not_ready": " to be ready",
	}[reason], " ("+reason+")")
}

func (c *Causes) detail(wait projections.Wait) string {
	settings := c.scene.Settings
	switch wait.Reason {
	case "shutdown_lock":
		return fmt.Sprintf("After the `lock_for_shutdown` of revision %d it could never start.", c.locked.Revision)
	case "min_players":
		connected := 0
		for _, p := range c.seated {
			if !p.bot && p.dropped == nil {
				connected++
			}
		}
		return fmt.Sprintf("It had %s, and min_players is %d.", words.Count(connected, "connected human player"), settings.MinPlayers)
	case "manual_start":
		return "That is because start_when is manual."
	case "free_seats":
		return fmt.Sprintf("It had filled %d of %d, and start_when is full.", len(c.seated), settings.MaxPlayers)
	}
	p := c.person(wait.Player)
	detail, topic := c.whyHeldUp(wait.Reason, p)
	return strings.Join(append([]string{detail}, refusal(p.refused[topic])...), " ")
}

// whyHeldUp also gives the topic of the commands that would have ended the wait.
func (c *Causes) whyHeldUp(reason string, p *person) (detail, topic string) {
	switch reason {
	case "not_arrived":
		return "Their seat was reserved until " + words.Clock(p.heldUntil) + ".", "join"
	case "disconnected":
		return "Their seat was held until " + words.Clock(p.heldUntil) + ".", "join"
	case "no_team":
		return c.whyNoTeam(), "team"
	case "no_character":
		return c.whyNoCharacter(p), "pick"
	case "unverified":
		return "With require_verified on, the game server has to send `verify_selection`.", "verify"
	}
	return c.whyNotReady(p), "ready"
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
