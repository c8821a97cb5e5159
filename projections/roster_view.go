package projections

import (
	"slices"

	"github.com/muster/muster/domain"
)

// Roster returns the roster view.
func (v *Views) Roster() Roster {
	f, rules := &v.roster, &v.lobby.Settings
	view := Roster{
		Host: orNil(f.host), Players: make([]Player, len(f.players)), Teams: make([]Team, len(f.teams)),
		Spectators: orEmpty(slices.Clone(f.spectators)), Preload: f.preload(),
		FriendlyFire: rules.FriendlyFire, OwnColor: rules.OwnColor, EnemyColor: rules.EnemyColor,
	}
	for i, s := range f.players {
		view.Players[i] = Player{
			ID: s.id, Name: s.name, Bot: s.bot, Connected: s.connected, Connection: orNil(s.connection), Party: orNil(s.party),
			Team: s.team, Ready: s.ready, Spawned: s.spawned,
			Character: orNil(s.pick.Character), Selection: v.selection(s), Verified: s.verified, PickedAt: orNil(s.pickedAt),
			Items: orEmpty(s.pick.Items), Cosmetics: orEmptyMap(s.pick.Cosmetics), Attributes: orEmptyMap(s.attributes),
		}
	}
	for i, t := range f.teams {
		t.Members = orEmpty(slices.Clone(t.Members))
		view.Teams[i] = t.Team
	}
	return view
}

// RosterFor returns the roster with each player's Color and CanDamage as that member sees them.
// The error is a not_a_member [domain.Refusal].
func (v *Views) RosterFor(viewer domain.PlayerID) (Roster, error) {
	team := domain.NoTeam
	if s := v.roster.seat(viewer); s != nil {
		team = s.team
	} else if v.roster.spectator(viewer) == nil {
		return Roster{}, notAMember(viewer)
	}
	view := v.Roster()
	freeForAll := v.lobby.Settings.SingleTeam && view.FriendlyFire
	for i := range view.Players {
		p := &view.Players[i]
		self, sameTeam := p.ID == viewer, p.Team == team && team != domain.NoTeam
		p.Color = view.EnemyColor
		if self || sameTeam && !freeForAll {
			p.Color = view.OwnColor
		}
		p.CanDamage = new(!self && (!sameTeam || view.FriendlyFire))
	}
	return view, nil
}

func (v *Views) selection(s *seat) domain.Selection {
	switch phase := v.countdown.phase; {
	case s.pickedAt == 0:
		return domain.SelectionNone
	case phase == domain.PhaseCountdown || phase == domain.PhaseStarted:
		return domain.SelectionLocked
	case s.verified:
		return domain.SelectionIsVerified
	}
	return s.pick.Selection
}

func (f *rosterFold) preload() []string {
	assets := []string{}
	var counted []string
	for _, s := range f.players {
		if len(s.pick.Preload) > 0 && !slices.Contains(counted, s.pick.Character) {
			assets, counted = append(assets, s.pick.Preload...), append(counted, s.pick.Character)
		}
	}
	slices.Sort(assets)
	return slices.Compact(assets)
}
