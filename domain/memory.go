package domain

import (
	"maps"
	"slices"
)

// memory is the team that an absent player returns to.
type memory struct {
	player PlayerID
	team   int
}

func (l *Lobby) assign(assignments map[PlayerID]int) {
	for _, player := range slices.Sorted(maps.Keys(assignments)) {
		l.assigned = append(l.assigned, memory{player: player, team: assignments[player]})
	}
}

func (l *Lobby) rememberTeam(player PlayerID, index int) {
	if len(l.departed) == rememberedTeams {
		l.departed = slices.Delete(l.departed, 0, 1)
	}
	l.departed = append(l.departed, memory{player: player, team: index})
}

func (l *Lobby) memories(yield func(*memory) bool) {
	for _, memories := range [][]memory{l.assigned, l.departed} {
		for i := range memories {
			if !yield(&memories[i]) {
				return
			}
		}
	}
}

func (l *Lobby) rememberedTeam(player PlayerID) *team {
	for known := range l.memories {
		if known.player == player {
			return l.teamAt(known.team)
		}
	}
	return nil
}

func (l *Lobby) isRemembered(t *team) bool {
	for known := range l.memories {
		if known.team == t.index {
			return true
		}
	}
	return false
}

func (l *Lobby) forget(matches func(memory) bool) {
	l.assigned, l.departed = slices.DeleteFunc(l.assigned, matches), slices.DeleteFunc(l.departed, matches)
}
