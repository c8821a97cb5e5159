package projections

import (
	"time"

	"github.com/muster/muster/domain"
)

// Listing is a lobby's entry in the directory.
type Listing struct {
	Lobby      domain.LobbyID  `json:"lobby"`
	Revision   domain.Revision `json:"revision"`
	Code       string          `json:"code"`
	Phase      domain.Phase    `json:"phase"`
	Visibility string          `json:"visibility"`
	// Players counts the seats that are taken, by Bots too.
	Players    int `json:"players"`
	Bots       int `json:"bots"`
	MaxPlayers int `json:"max_players"`
	// FreeSeats is how many more humans fit. A bot's seat counts, since bots give way.
	FreeSeats int `json:"free_seats"`
	// LargestParty is how many more humans fit on one team.
	LargestParty int  `json:"largest_party"`
	Spectators   int  `json:"spectators"`
	HasPassword  bool `json:"has_password"`
	// Joinable says that the lobby is open and has a seat for anyone, with no password or reservation.
	Joinable   bool              `json:"joinable"`
	Map        *string           `json:"map"`
	Attributes map[string]string `json:"attributes"`
	CreatedAt  time.Time         `json:"created_at"`
}

// Listing returns the lobby's entry in the directory. Attributes is nil if it has none.
func (v *Views) Listing() Listing {
	settings := &v.lobby.Settings
	l := Listing{
		Lobby: v.id, Revision: v.revision, Code: v.lobby.Code, Phase: v.countdown.phase, Visibility: settings.Visibility,
		Players: len(v.roster.players), MaxPlayers: settings.MaxPlayers, Spectators: len(v.roster.spectators),
		HasPassword: v.lobby.HasPassword, Map: v.countdown.mapName, Attributes: v.lobby.Attributes, CreatedAt: v.lobby.CreatedAt,
	}
	l.Bots = l.Players - len(v.analytics.humans)
	l.FreeSeats = l.MaxPlayers - l.Players + l.Bots
	l.Joinable = l.Phase == domain.PhaseOpen && l.FreeSeats > 0 && !l.HasPassword && !settings.ReservedOnly && !v.countdown.locked
	l.LargestParty = min(l.FreeSeats, v.largestTeamRoom())
	return l
}

func (v *Views) largestTeamRoom() int {
	settings, f := &v.lobby.Settings, &v.roster
	switch {
	case settings.MaxTeamSize == 0 || !settings.AutoAssign:
		return settings.MaxPlayers
	case len(f.teams) < settings.MaxTeams:
		return settings.MaxTeamSize
	}
	humans := make([]int, len(f.teams))
	for _, s := range f.players {
		if i, found := f.teamPosition(s.team); found && !s.bot {
			humans[i]++
		}
	}
	room := 0
	for _, n := range humans {
		room = max(room, settings.MaxTeamSize-n)
	}
	return room
}
