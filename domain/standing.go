package domain

import "github.com/muster/muster/internal/standing"

// Terms returns the settings that decide what a lobby waits for and whom it admits. Package projections uses it to
// show what the rules decide by.
func (s *Settings) Terms() standing.Terms {
	return standing.Terms{
		MaxPlayers: s.MaxPlayers, MinPlayers: s.MinPlayers, MaxTeams: s.MaxTeams, MaxTeamSize: s.MaxTeamSize,
		StartWhen: s.StartWhen, AutoAssign: s.AutoAssign, ReservedOnly: s.ReservedOnly, JoinInProgress: s.JoinInProgress,
		RequireCharacter: s.RequireCharacter, RequireVerified: s.RequireVerified,
	}
}

func (l *Lobby) standing() *standing.Lobby {
	return &standing.Lobby{Terms: l.settings.Terms(), Roster: (*roster)(l), Phase: string(l.phase), Locked: l.locked}
}

// roster is a lobby as a [standing.Roster].
type roster Lobby

func (r *roster) Players() int { return len(r.players) }
func (r *roster) Teams() int   { return len(r.teams) }

func (r *roster) Team(i int) standing.Team {
	return standing.Team{Size: r.teams[i].size, Bots: r.teams[i].bots}
}

func (r *roster) Player(i int) standing.Player {
	m := r.players[i]
	return standing.Player{
		HasTeam: m.team != NoTeam, Bot: m.bot, Connected: m.connected, Reserved: m.reserved, Ready: m.ready,
		Picked: m.pick != nil, Verified: m.pick != nil && m.pick.verified,
	}
}

func (d *decision) needOpen() error { return d.refuseFor(Code(d.standing().NotOpen())) }

func (d *decision) needNoCountdown() error {
	if d.phase == PhaseCountdown {
		return d.refuseFor(CodeCountdownActive)
	}
	return nil
}

// needSeats checks that the lobby takes n more humans now, if need be in the seats of bots.
func (d *decision) needSeats(n int, invited bool) error {
	code := Code(d.standing().NoSeats(n, invited))
	if code == CodeLobbyFull && d.standing().FreeSeats() > 0 {
		return refuse(code, "the lobby has room for %d more, not %d", d.standing().FreeSeats(), n)
	}
	return d.refuseFor(code)
}

// refuseFor puts a code from the lobby's standing into words. It returns nil for no code.
func (d *decision) refuseFor(code Code) error {
	switch code {
	case CodeCountdownActive:
		return refuse(code, "the countdown has started")
	case CodeMatchInProgress:
		return refuse(code, "the match has already started")
	case CodeLockedForShutdown:
		return refuse(code, "the server is about to shut down")
	case CodeNotInvited:
		return refuse(code, "this lobby seats only players with a reservation")
	case CodeLobbyFull:
		return refuse(code, "the lobby has all of its %d players", d.settings.MaxPlayers)
	}
	return nil
}
