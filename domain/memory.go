package domain

import (
	"maps"
	"slices"
)

// memory is the team that an absent player returns to.
type memory struct {
	player PlayerID
	team   int
	// left says that the team is that of a leave, and not an assignment. Just before it, the team had surplus more
	// members than the smallest.
	left    bool
	surplus int
}

func (l *Lobby) assign(assignments map[PlayerID]int) {
	for _, player := range slices.Sorted(maps.Keys(assignments)) {
		l.assigned = append(l.assigned, memory{player: player, team: assignments[player]})
	}
}

func (l *Lobby) rememberTeam(leaver *member) {
	if len(l.departed) == rememberedTeams {
		l.departed = slices.Delete(l.departed, 0, 1)
	}
	surplus := l.teamAt(leaver.team).size - l.smallestTeam().size
	l.departed = append(l.departed, memory{player: leaver.id, team: leaver.team, left: true, surplus: surplus})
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

// memoryOf returns the player's remembered team, or nil if they have none that exists.
func (l *Lobby) memoryOf(player PlayerID) *memory {
	for known := range l.memories {
		if known.player == player && l.teamAt(known.team) != nil {
			return known
		}
	}
	return nil
}

// rememberedTeam returns the first remembered team that takes all the joiners, or nil.
func (d *decision) rememberedTeam(joiners []PlayerID) *team {
	for _, id := range joiners {
		known := d.memoryOf(id)
		if known != nil && d.takesHumans(d.teamAt(known.team), len(joiners)) && !d.wouldStack(known, len(joiners)) {
			return d.teamAt(known.team)
		}
	}
	return nil
}

// wouldStack reports whether n joiners would leave a leaver's old team further ahead than is fair, and than it was.
func (d *decision) wouldStack(known *memory, n int) bool {
	if !known.left || !d.settings.Balance {
		return false
	}
	t := d.teamAt(known.team)
	size := t.size + n - d.botsGivingWay(t, n)
	for _, other := range d.teams {
		if other != t && size-other.size > max(d.settings.MaxImbalance, known.surplus) {
			return true
		}
	}
	return false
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
