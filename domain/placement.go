package domain

import (
	"cmp"
	"slices"
)

// placement is where players go: to a team, to one that is still to be made, or with neither, to none.
type placement struct {
	team *team
	new  bool
}

// teamOf returns the placement's team, having made it if need be.
func (d *decision) teamOf(target placement) *team {
	if target.new {
		return d.createTeam(CreateTeam{})
	}
	return target.team
}

func (d *decision) hasRoom(t *team, n int) bool { return d.fits(t.size + n) }

// takesHumans reports whether n more humans fit, if need be in the seats of the team's bots.
func (d *decision) takesHumans(t *team, n int) bool { return d.fits(t.humans() + n) }

func (d *decision) fits(size int) bool {
	return d.settings.MaxTeamSize == 0 || size <= d.settings.MaxTeamSize
}

func (t *team) humans() int { return t.size - t.bots }

func (d *decision) refuseTeamFull(t *team) error {
	if d.hasRoom(t, 1) {
		return refuse(CodeTeamFull, "%s has room for only %d more", t.name, d.settings.MaxTeamSize-t.humans())
	}
	return refuse(CodeTeamFull, "%s has all of its %d members", t.name, t.size)
}

// placeOn places joining humans together: on the team that ref names, if it names one.
func (d *decision) placeOn(ref TeamRef, joiners ...PlayerID) (placement, error) {
	if ref.IsZero() {
		return d.placeJoiners(joiners...), nil
	}
	t, err := d.team(ref)
	if err == nil && !d.takesHumans(t, len(joiners)) {
		err = d.refuseTeamFull(t)
	}
	return placement{team: t}, err
}

func (d *decision) placeJoiners(joiners ...PlayerID) placement {
	n := len(joiners)
	for _, id := range joiners {
		if t := d.rememberedTeam(id); t != nil && d.takesHumans(t, n) {
			return placement{team: t}
		}
	}
	switch {
	case !d.settings.AutoAssign:
		return placement{}
	case len(d.players)+n > d.settings.MaxPlayers:
		return cmp.Or(d.placeOnBots(n), d.placeInRoom(n))
	}
	return cmp.Or(d.placeInRoom(n), d.placeOnBots(n))
}

// placeInRoom finds a team with room for n, or else a new one.
func (d *decision) placeInRoom(n int) placement {
	var best *team
	for _, t := range d.teams {
		emptier := best == nil || d.settings.Balance && cmp.Or(bySize(t, best), cmp.Compare(t.humans(), best.humans())) < 0
		if emptier && d.hasRoom(t, n) {
			best = t
		}
	}
	return placement{team: best, new: best == nil && len(d.teams) < d.settings.MaxTeams && d.fits(n)}
}

// placeOnBots finds a team whose bots can give way to n humans.
func (d *decision) placeOnBots(n int) placement {
	var best *team
	for _, t := range d.teams {
		if t.bots > 0 && d.takesHumans(t, n) && (best == nil || t.humans() < best.humans()) {
			best = t
		}
	}
	return placement{team: best}
}

func (d *decision) placeTeamless() {
	isTeamless := func(m *member) bool { return m.team == NoTeam }
	if !d.settings.AutoAssign || !slices.ContainsFunc(d.players, isTeamless) {
		return
	}
	// A bot that gives way is on a team, so it is not among those still to be placed.
	teamless := slices.DeleteFunc(slices.Clone(d.players), func(m *member) bool { return !isTeamless(m) })
	for _, m := range teamless {
		target := d.placeInRoom(1)
		if !m.bot {
			target = cmp.Or(target, d.placeOnBots(1))
		}
		t := d.teamOf(target)
		if t == nil {
			continue
		}
		if !d.hasRoom(t, 1) {
			d.replaceBot(t)
		}
		d.move(m, t.index)
	}
}

// TeamsFull says that a player has joined, but waits for a team with room.
type TeamsFull struct {
	Player PlayerID `json:"player"`
}

func (TeamsFull) apply(*Lobby) {}
