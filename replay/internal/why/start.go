package why

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
	"github.com/muster/muster/replay/internal/story"
	"github.com/muster/muster/replay/internal/words"
)

// round is what has happened since the lobby was created or its last match ended. Each record is the newest of its
// kind, or nil.
type round struct {
	opened *domain.Record
	// began is that of a start which is under way, or which led to the match.
	began, started, refusedStart *domain.Record
	// reopened ended the last start that had begun.
	reopened         *domain.Record
	intermissionEnds time.Time

	// stage is empty until a staged lobby announces one. moved began its time again after an outage.
	stage          domain.Stage
	entered, moved *domain.Record
	benched        []domain.PlayerID
	turn           *cause
	attempts       attempts

	setbacks        []setback
	earlierSetbacks int
}

func (c *Causes) noteRound(happened *cause) {
	r := happened.record
	switch e := happened.event.(type) {
	case domain.LobbyCreated:
		c.round, c.waits = round{opened: r}, waits{at: r.At}
	case domain.MatchEnded:
		c.round, c.waits = round{opened: r}, waits{at: r.At}
		if e.Aborted {
			c.aborted++
		} else {
			c.played++
		}
		if e.Reason == "server_lost" {
			c.round.addSetback(setback{cause: happened})
		}
	case domain.CountdownStarted:
		c.round.began = cmp.Or(c.round.began, r)
	case domain.IntermissionStarted:
		c.round.intermissionEnds = e.Until
	case domain.MatchStarted:
		c.round.started = r
	case domain.LockedForShutdown:
		c.locked = r
	case domain.LobbyClosed:
		c.closed = r
	}
}

func (c *Causes) explainStart(views *projections.Views, asked domain.PlayerID, end time.Time) []string {
	countdown := views.Countdown(end)
	paragraph := []string{c.verdict(views, countdown, end)}
	if c.round.began != nil {
		return slices.Concat(paragraph, c.explainStage(views, end), []string{c.explainBeginning()}, c.explainSetbacks())
	}
	paragraph = slices.Concat(paragraph, c.explainWaits(asked, end), c.explainStage(views, end), c.explainSetbacks())
	if at := countdown.StartsAt; at != nil {
		paragraph = append(paragraph, fmt.Sprintf("The start timer was to begin the countdown anyway at %s.", words.Clock(*at)))
	}
	return append(paragraph, refusal(c.round.refusedStart)...)
}

// verdict is the first sentence of an explanation: where the lobby stood.
func (c *Causes) verdict(views *projections.Views, countdown projections.Countdown, end time.Time) string {
	now := fmt.Sprintf("At revision %d (%s)", views.Revision(), words.Clock(end))
	if since := end.Sub(views.At()); since >= time.Millisecond {
		now = fmt.Sprintf("At %s, %s after revision %d", words.Clock(end), words.Duration(since), views.Revision())
	}
	now += ", lobby " + string(c.round.opened.Lobby)
	if doing, deadline := story.Doing[views.Stage()], views.Match().Deadline; doing != "" && deadline != nil {
		return fmt.Sprintf("%s was %s for round %d, with time until %s.", now, doing, countdown.Round, words.Clock(*deadline))
	}
	switch countdown.Phase {
	case domain.PhaseOpen:
		return fmt.Sprintf("%s had been %s and had not started round %d.", now, c.openFor(end), countdown.Round)
	case domain.PhaseCountdown:
		return fmt.Sprintf("%s was counting down to round %d, due at %s.", now, countdown.Round, words.Clock(*cmp.Or(countdown.Deadline, &end)))
	case domain.PhaseStarted:
		return fmt.Sprintf("%s was playing round %d, which started at %s.", now, countdown.Round, where(c.round.started))
	}
	return c.closedVerdict(*views.Lobby().ClosedReason, countdown.Round)
}

// openFor does not count a start that was stopped as time in which the lobby was open.
func (c *Causes) openFor(end time.Time) string {
	since := cmp.Or(c.round.reopened, c.round.opened)
	if since.Revision == 1 {
		return "open for " + words.Duration(end.Sub(since.At))
	}
	return "open again for " + words.Duration(end.Sub(since.At))
}

func (c *Causes) closedVerdict(reason string, round int) string {
	closed := fmt.Sprintf("Lobby %s closed at %s%s", c.closed.Lobby, where(c.closed), story.Closing(reason))
	open := words.Duration(c.closed.At.Sub(c.round.opened.At))
	played := "It had played " + words.Count(c.played, "round")
	if c.aborted > 0 {
		played += fmt.Sprintf(", not counting %d aborted", c.aborted)
	}
	switch {
	case c.round.started != nil:
		return fmt.Sprintf("%s, during round %d, which started at %s.", closed, round, where(c.round.started))
	case c.round.isStarting():
		return fmt.Sprintf("%s, during the %s stage of round %d.", closed, c.round.stage, round)
	case c.round.began != nil:
		return fmt.Sprintf("%s, during the countdown to round %d.", closed, round)
	case c.round.opened == c.closed && c.played+c.aborted > 0:
		return fmt.Sprintf("%s. %s.", closed, played)
	case c.played+c.aborted > 0:
		return fmt.Sprintf("%s. %s, and been %s.", closed, played, c.openFor(c.closed.At))
	case len(c.round.setbacks) > 0:
		return fmt.Sprintf("%s. It lasted %s and never started a match.", closed, open)
	}
	return fmt.Sprintf("%s. It was open for %s and never started.", closed, open)
}

func (c *Causes) explainBeginning() string {
	r, what := c.round.began, "countdown"
	if c.round.stage != "" {
		what = "start"
	}
	began := fmt.Sprintf("The %s began at %s, %s after the lobby opened, when %s", what, where(r), words.Duration(r.At.Sub(c.round.opened.At)), c.deed(r))
	if r.Command.Type == "start" || r.Command.Timer == "start" {
		return began + ". That does not wait for anyone."
	}
	return began + " and nothing was left to wait for."
}
