// Package why follows a lobby's records to explain its state: what it waits for, and how a player came to be
// where they are. It reads causes from commands and events, and decides nothing.
package why

import (
	"fmt"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
	"github.com/muster/muster/replay/internal/story"
	"github.com/muster/muster/replay/internal/words"
)

// Causes is what explanations need to remember of a history. The zero value has seen no record.
type Causes struct {
	scene  story.Scene
	people map[domain.PlayerID]*person
	seated map[domain.PlayerID]*person
	teams  map[int]bool

	waits waits
	// The newest of each since the lobby was last open for a round, or nil.
	opened, countdown, cancelled, started, refusedStart *domain.Record
	locked, closed                                      *domain.Record
	rounds                                              int
}

// person is someone whom a record has named. Each record here is the newest of its kind, or nil.
type person struct {
	joined, left             *domain.Record
	leaving                  string
	bot, spectator, headless bool
	dropped                  *domain.Record
	heldUntil                time.Time

	team       int
	placed     *placement
	remembered *memory

	unreadied, lostPick *cause
	refused             map[string]*domain.Record // by topic, until a command on that topic is accepted
	ui                  uiHistory
}

// cause is an event with its record.
type cause struct {
	record *domain.Record
	event  domain.Event
}

// topics groups the commands by the question that their refusal bears on.
var topics = map[string]string{
	"join": "join", "ready": "ready", "toggle_ready": "ready", "pick_character": "pick", "verify_selection": "verify",
	"switch_team": "team", "assign_team": "team", "ui_ready": "ui",
}

func (c *Causes) person(id domain.PlayerID) *person {
	p := c.people[id]
	if p == nil {
		p = &person{team: domain.NoTeam, refused: map[string]*domain.Record{}}
		c.people[id] = p
	}
	return p
}

// Apply takes a record that views has just folded, with what it did to the queues.
func (c *Causes) Apply(r *domain.Record, views *projections.Views, queues []projections.QueueChange) {
	if c.people == nil {
		c.people, c.seated, c.teams = map[domain.PlayerID]*person{}, map[domain.PlayerID]*person{}, map[int]bool{}
	}
	c.waits.pass(r.At)
	c.noteAnswer(r)
	for _, e := range r.Events {
		c.scene.Apply(e)
		c.notePhase(r, e)
		c.noteTeams(r, e)
		c.noteMember(r, e)
		c.noteUI(r, e)
	}
	c.noteQueues(r, queues)
	if len(r.Events) > 0 && (c.closed == nil || len(r.Events) > 1) {
		c.waits.update(r, views.Countdown(r.At).WaitingFor)
	}
}

func (c *Causes) noteAnswer(r *domain.Record) {
	var refused *domain.Record
	if r.Error != nil {
		refused = r
	}
	switch topic := topics[r.Command.Type]; {
	case topic != "":
		c.person(r.Command.Player).refused[topic] = refused
	case r.Command.Type == "start":
		c.refusedStart = refused
	case r.Command.Type == "join_party":
		for _, id := range story.Named(r.Command) {
			c.person(id).refused["join"] = refused
		}
	}
}

func (c *Causes) notePhase(r *domain.Record, e domain.Event) {
	switch e.(type) {
	case domain.LobbyCreated, domain.MatchEnded:
		c.opened, c.countdown, c.cancelled, c.started, c.refusedStart = r, nil, nil, nil, nil
		c.waits = waits{at: r.At}
	case domain.CountdownStarted:
		c.countdown = r
	case domain.CountdownCancelled:
		c.countdown, c.cancelled = nil, r
	case domain.MatchStarted:
		c.started, c.rounds = r, c.rounds+1
	case domain.LockedForShutdown:
		c.locked = r
	case domain.LobbyClosed:
		c.closed = r
	}
}

func (c *Causes) noteMember(r *domain.Record, e domain.Event) {
	switch e := e.(type) {
	case domain.PlayerJoined:
		p := c.person(e.Player)
		*p = person{
			joined: r, bot: e.Bot, spectator: e.Role == domain.RoleSpectator, headless: e.Headless, heldUntil: e.HeldUntil,
			team: domain.NoTeam, remembered: p.remembered, refused: map[string]*domain.Record{},
		}
		if !e.Connected {
			p.dropped = r
		}
		if !p.spectator {
			c.seated[e.Player] = p
		}
	case domain.PlayerLeft:
		p := c.person(e.Player)
		p.left, p.leaving = r, e.Reason
		delete(c.seated, e.Player)
	case domain.PlayerDisconnected:
		p := c.person(e.Player)
		p.dropped, p.heldUntil, p.unreadied = r, e.HeldUntil, &cause{r, e}
	case domain.PlayerReconnected:
		p := c.person(e.Player)
		p.dropped, p.headless = nil, e.Headless
	case domain.MatchEnded:
		for _, held := range e.Held {
			c.person(held.Player).heldUntil = held.Until
		}
	case domain.ReadyChanged:
		c.person(e.Player).unreadied = &cause{r, e}
	case domain.ReadyCleared:
		for _, id := range e.Players {
			c.person(id).unreadied = &cause{r, e}
		}
	case domain.SelectionRejected:
		c.person(e.Player).lostPick = &cause{r, e}
	}
}

// Explain returns paragraphs, each a statement followed by the sentences that bear it out.
func (c *Causes) Explain(views *projections.Views, player domain.PlayerID, asOf time.Time) [][]string {
	end := asOf
	if c.closed != nil {
		end = c.closed.At
	}
	paragraphs := [][]string{c.explainStart(views, player, end)}
	if holders := c.waits.holders(end); holders != nil {
		paragraphs = append(paragraphs, holders)
	}
	switch p := c.people[player]; {
	case player == "":
		return paragraphs
	case p == nil || p.joined == nil || p.left != nil:
		return append(paragraphs, explainAbsence(player, p))
	default:
		return append(paragraphs, c.explainTeam(player, p), c.explainNotifications(views, player, p, end))
	}
}

func explainAbsence(id domain.PlayerID, p *person) []string {
	if p == nil {
		return []string{fmt.Sprintf("%s had not tried to join this lobby.", id)}
	}
	paragraph := []string{fmt.Sprintf("%s was not in the lobby.", id)}
	if p.left != nil {
		paragraph = append(paragraph, fmt.Sprintf("%s%s at %s.", id, story.Leaving(p.leaving), where(p.left)))
	}
	return append(paragraph, refusal(p.refused["join"])...)
}

func where(r *domain.Record) string {
	return fmt.Sprintf("revision %d (%s)", r.Revision, words.Clock(r.At))
}

// refusal tells a refused record in one sentence, and nil in none.
func refusal(r *domain.Record) []string {
	if r == nil {
		return nil
	}
	return []string{fmt.Sprintf("At %s, `%s` was refused with %s: %s.", where(r), story.Command(r.Command), r.Error.Code, r.Error.Message)}
}

// deed names what a record was, to follow "when" or "after".
func deed(r *domain.Record) string {
	if r.Command.Type == domain.TickType {
		return story.Command(r.Command)
	}
	return fmt.Sprintf("%s sent `%s`", sender(r), story.Command(r.Command))
}

func sender(r *domain.Record) string {
	if r.Command.By == "" {
		return "the server"
	}
	return string(r.Command.By)
}
