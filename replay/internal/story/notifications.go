package story

import (
	"slices"
	"strings"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
	"github.com/muster/muster/replay/internal/words"
)

// Group is the viewers to whose notifications about the same players a record did the same thing.
type Group struct {
	Kind             string // dropped, merged, held or released
	Viewers, Players []domain.PlayerID
}

// Groups sorts a record's queue changes into as few groups as possible.
func Groups(changes []projections.QueueChange) []Group {
	changes = markHeld(changes)
	var groups []Group
	for _, kind := range []string{"dropped", "merged", "held", "released"} {
		var viewers []domain.PlayerID
		players := map[domain.PlayerID][]domain.PlayerID{}
		for _, c := range changes {
			if c.Kind != kind || kind == "merged" && slices.Contains(players[c.Viewer], c.Player) {
				continue
			}
			if players[c.Viewer] == nil {
				viewers = append(viewers, c.Viewer)
			}
			players[c.Viewer] = append(players[c.Viewer], c.Player)
		}
		positions := map[string]int{}
		for _, viewer := range viewers {
			key := joinIDs(players[viewer])
			if _, known := positions[key]; !known {
				positions[key], groups = len(groups), append(groups, Group{Kind: kind, Players: players[viewer]})
			}
			group := &groups[positions[key]]
			group.Viewers = append(group.Viewers, viewer)
		}
	}
	return groups
}

// markHeld gives the kind "held" to each notification that the record queued and left pending.
func markHeld(changes []projections.QueueChange) []projections.QueueChange {
	changes = slices.Clone(changes)
	gone := map[[2]domain.PlayerID]bool{}
	for i, c := range slices.Backward(changes) {
		switch pair := [2]domain.PlayerID{c.Viewer, c.Player}; {
		case c.Kind == "released" || c.Kind == "dropped":
			gone[pair] = true
		case c.Kind == "queued" && !gone[pair]:
			changes[i].Kind = "held"
		}
	}
	return changes
}

func joinIDs(ids []domain.PlayerID) string {
	var key strings.Builder
	for _, id := range ids {
		key.WriteString(string(id))
		key.WriteByte(0)
	}
	return key.String()
}

// Notifications gives a group's sentence. The scene is the one after the record, and released is what the record released.
func (s *Scene) Notifications(g Group, released []projections.Notification) string {
	viewers := s.Names(g.Viewers)
	teams := words.Choose(len(g.Players), "the team of ", "the teams of ") + s.Names(g.Players)
	switch g.Kind {
	case "held":
		return "held for " + viewers + ": " + teams
	case "merged":
		return "merged for " + viewers + ": " + teams + ", into what was pending"
	case "dropped":
		return "dropped for " + viewers + ": " + teams
	}
	var told []string
	for _, n := range released {
		if n.Viewer == g.Viewers[0] {
			told = append(told, s.Name(n.Player)+" on "+s.Team(n.Team))
		}
	}
	return "released to " + viewers + ": " + words.List(told)
}
