package why

import (
	"fmt"
	"maps"
	"slices"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/replay/internal/story"
	"github.com/muster/muster/replay/internal/words"
)

// placement is a player's newest move, with the lobby as the move found it.
type placement struct {
	record     *domain.Record
	move       domain.TeamChanged
	scene      story.Scene
	sizes      map[int]int
	remembered *memory
}

// memory is the team that an absent player would return to, and the record that made it so.
type memory struct {
	team   int
	record *domain.Record
}

func (c *Causes) noteTeams(r *domain.Record, e domain.Event) {
	switch e := e.(type) {
	case domain.LobbyCreated:
		for id, team := range e.Assignments {
			c.person(id).remembered = &memory{team, r}
		}
	case domain.PlayerLeft:
		if p := c.person(e.Player); e.Team != domain.NoTeam && !e.Bot && e.Reason != "kicked" {
			p.remembered = &memory{e.Team, r}
		}
	case domain.TeamCreated:
		c.teams[e.Team] = true
	case domain.TeamDeleted:
		delete(c.teams, e.Team)
		for _, p := range c.people {
			if p.remembered != nil && p.remembered.team == e.Team {
				p.remembered = nil
			}
		}
	case domain.TeamsSwapped:
		for _, p := range c.people {
			if m := p.remembered; m != nil && slices.Contains(e.Teams[:], m.team) {
				p.remembered = &memory{e.Teams[0] + e.Teams[1] - m.team, m.record}
			}
		}
	case domain.TeamChanged:
		p := c.person(e.Player)
		p.placed = &placement{record: r, move: e, scene: c.scene, sizes: c.sizes(), remembered: p.remembered}
		p.team, p.remembered = e.Team, nil
	}
}

func (c *Causes) sizes() map[int]int {
	sizes := make(map[int]int, len(c.teams))
	for team := range c.teams {
		sizes[team] = 0
	}
	for _, p := range c.seated {
		if p.team != domain.NoTeam {
			sizes[p.team]++
		}
	}
	return sizes
}

func (c *Causes) whyNoTeam() string {
	if c.scene.Settings.AutoAssign {
		return "Every team was full, and max_teams allows no more."
	}
	return "auto_assign is off, so a team has to be chosen with `switch_team` or `assign_team`."
}

func (c *Causes) explainTeam(id domain.PlayerID, p *person) []string {
	var paragraph []string
	switch {
	case p.spectator:
		paragraph = []string{fmt.Sprintf("%s was a spectator, and so had no team.", id)}
	case p.team == domain.NoTeam:
		paragraph = []string{fmt.Sprintf("%s had no team.", id)}
		if p.placed != nil {
			r := p.placed.record
			paragraph = append(paragraph, fmt.Sprintf("They lost %s at %s, when %s.", p.placed.scene.Team(p.placed.move.From), where(r), deed(r)))
		}
		paragraph = append(paragraph, c.whyNoTeam())
	default:
		paragraph = []string{
			fmt.Sprintf("%s had been on %s since %s.", id, c.scene.Team(p.team), where(p.placed.record)),
			p.placed.explain(p.joined == p.placed.record),
		}
	}
	return append(paragraph, refusal(p.refused["team"])...)
}

func (p *placement) explain(joining bool) string {
	r, from := p.record, p.scene.Team(p.move.From)
	own := r.Command.Player == p.move.Player
	switch kind := r.Command.Type; {
	case joining:
		return p.explainJoin()
	case kind == "switch_team" && own:
		return fmt.Sprintf("They chose it with `%s`, coming from %s.", story.Command(r.Command), from)
	case kind == "rebalance" && p.move.From != domain.NoTeam:
		return fmt.Sprintf("A `rebalance` by %s moved them from %s, the largest team, to the smallest%s.", sender(r), from, p.standing())
	case kind == "assign_team" && own, kind == "swap_players", kind == "swap_teams" && p.move.From != domain.NoTeam:
		return fmt.Sprintf("They were moved from %s when %s.", from, deed(r))
	case p.move.From != domain.NoTeam:
		return fmt.Sprintf("They gave up their place on %s to a human when %s.", from, deed(r))
	case kind == "delete_team":
		return fmt.Sprintf("They were without a team when %s, and %s.", deed(r), p.automatic())
	}
	return fmt.Sprintf("They had been waiting for a team until %s, and %s.", deed(r), p.automatic())
}

func (p *placement) explainJoin() string {
	named, party := joinOf(p.record, p.move.Player)
	switch m := p.remembered; {
	case named:
		return fmt.Sprintf("The `%s` that seated them named that team.", p.record.Command.Type)
	case m != nil && m.team == p.move.Team && m.record.Revision == 1:
		return "The lobby was created with that team for them in its `assignments`."
	case m != nil && m.team == p.move.Team:
		return fmt.Sprintf("The lobby remembered their team from when they left at %s.", where(m.record))
	case party:
		return "They joined in a party, which shares a team: that of a member who was already here, or one with room for all."
	case m != nil:
		return fmt.Sprintf("Their remembered team, %s, had no room, and %s.", p.scene.Team(m.team), p.automatic())
	}
	return fmt.Sprintf("Their join named no team, and %s.", p.automatic())
}

// joinOf reports whether the command that seated a player named their team, and whether it seated a party.
func joinOf(r *domain.Record, id domain.PlayerID) (named, party bool) {
	req, _ := r.Command.Request() // A command that cannot be read names no team.
	switch c := req.Command.(type) {
	case domain.Join:
		return !c.Team.IsZero(), false
	case domain.AddBot:
		return !c.Team.IsZero(), false
	case domain.JoinParty:
		return !c.Team.IsZero(), len(c.Players) > 1
	case domain.Create:
		return slices.ContainsFunc(c.Players, func(j domain.Join) bool { return j.Player == id && !j.Team.IsZero() }), false
	}
	return false, false
}

// automatic says which step of automatic placement found the team.
func (p *placement) automatic() string {
	name := p.scene.Team(p.move.Team)
	for _, e := range p.record.Events {
		switch e := e.(type) {
		case domain.TeamCreated:
			if e.Team == p.move.Team && p.sizes[e.Team] == 0 && (p.record.Revision > 1 || e.Team >= p.scene.Settings.InitialTeams) {
				return name + " was new, with no room on any other"
			}
		case domain.PlayerLeft:
			if e.Reason == "replaced" && e.Team == p.move.Team {
				return fmt.Sprintf("they took the place of the bot %s", e.Player)
			}
		}
	}
	switch {
	case len(p.sizes) == 1:
		return name + " was the only team"
	case !p.scene.Settings.Balance:
		return name + " was the first team with room, since balance is off"
	}
	for team, size := range p.sizes {
		if team != p.move.Team && size == p.sizes[p.move.Team] {
			return name + " tied for the fewest members" + p.standing() + "; a tie goes to fewer humans, then to the lower index"
		}
	}
	return name + " had the fewest members" + p.standing()
}

func (p *placement) standing() string {
	var sizes []string
	for _, team := range slices.Sorted(maps.Keys(p.sizes)) {
		sizes = append(sizes, fmt.Sprintf("%d on %s", p.sizes[team], p.scene.Team(team)))
	}
	return " (" + words.List(sizes) + ")"
}
