package why

import (
	"fmt"
	"maps"
	"slices"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/replay/internal/story"
	"github.com/muster/muster/replay/internal/words"
)

// memory is the team that an absent player would return to.
type memory struct {
	team int
	// record is their leave, or the create that assigned them. swapped is the last swap_teams that moved the memory.
	record, swapped *domain.Record
	assigned        bool
}

func (c *Causes) noteTeams(r *domain.Record, e domain.Event) {
	switch e := e.(type) {
	case domain.LobbyCreated:
		for id, team := range e.Assignments {
			c.person(id).remembered = &memory{team: team, record: r, assigned: true}
		}
	case domain.PlayerLeft:
		if e.Team != domain.NoTeam && !e.Bot && e.Reason != "kicked" {
			c.person(e.Player).remembered = &memory{team: e.Team, record: r}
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
				m.team, m.swapped = e.Teams[0]+e.Teams[1]-m.team, r
			}
		}
	case domain.TeamChanged:
		p := c.person(e.Player)
		p.moved = &move{TeamChanged: e, record: r, scene: c.scene, teams: c.headcounts(), onJoining: p.joined == r && p.moved == nil}
		p.moved.inDraft = c.round.stage == domain.StageDraft
		p.team = e.Team
	}
}

// headcount is how many members a team has, and how many of those are human.
type headcount struct{ members, humans int }

func (c *Causes) headcounts() map[int]headcount {
	teams := make(map[int]headcount, len(c.teams))
	for team := range c.teams {
		teams[team] = headcount{}
	}
	for _, p := range c.seated {
		count, exists := teams[p.team]
		if !exists {
			continue
		}
		count.members++
		if !p.bot {
			count.humans++
		}
		teams[p.team] = count
	}
	return teams
}

// sizes lists how many members each team has, in brackets after a space. It is empty if there are no teams.
func sizes(scene *story.Scene, teams map[int]headcount) string {
	if len(teams) == 0 {
		return ""
	}
	var counts []string
	for _, team := range slices.Sorted(maps.Keys(teams)) {
		counts = append(counts, fmt.Sprintf("%d on %s", teams[team].members, scene.Team(team)))
	}
	return " (" + words.List(counts) + ")"
}

func (c *Causes) whyTooFewTeams() string {
	teams, manned := c.headcounts(), 0
	for _, team := range teams {
		manned += min(team.members, 1)
	}
	if least := c.scene.Settings.MinTeams; manned < least {
		return fmt.Sprintf("It had %s with a player%s, and min_teams is %d.", words.Count(manned, "team"), sizes(&c.scene, teams), least)
	}
	return fmt.Sprintf("Each team that the draft names needs one%s.", sizes(&c.scene, teams))
}

func (c *Causes) whyNoTeam() string {
	switch settings := c.scene.Settings; {
	case settings.AutoAssign && c.round.isStarting():
		return "No team had room when they needed one, and from the accept until the match only a draft places anyone."
	case settings.AutoAssign:
		return "Every team was full, and max_teams allows no more."
	case settings.Terms().DraftsPlayers:
		return "auto_assign is off, and the draft's captains choose from the players who have no team."
	}
	return "auto_assign is off, so a team has to be chosen with `switch_team` or `assign_team`."
}

func (c *Causes) explainTeam(id domain.PlayerID, p *person) []string {
	var paragraph []string
	switch name := c.scene.Name(id); {
	case p.spectator:
		paragraph = []string{name + " was a spectator, and so had no team."}
	case p.team == domain.NoTeam:
		paragraph = []string{name + " had no team."}
		if m := p.moved; m != nil {
			paragraph = append(paragraph, fmt.Sprintf("They lost %s at %s, when %s.", m.scene.Team(m.From), where(m.record), c.deed(m.record)))
		}
		paragraph = append(paragraph, c.whyNoTeam())
	default:
		paragraph = []string{fmt.Sprintf("%s had been on %s since %s.", name, c.scene.Team(p.team), where(p.moved.record)), c.explainMove(p)}
	}
	return append(paragraph, refusal(p.refused["team"])...)
}
