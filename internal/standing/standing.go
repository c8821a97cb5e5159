// Package standing works out what a lobby waits for and whom it admits. The rules decide by its answers and the views
// show them, so the two always agree.
package standing

// Terms are the settings that a lobby's standing depends on.
type Terms struct {
	MaxPlayers, MinPlayers, MaxTeams, MaxTeamSize int
	StartWhen                                     string

	AutoAssign, ReservedOnly, JoinInProgress, RequireCharacter, RequireVerified bool
}

// Player is one holder of a seat.
type Player struct {
	HasTeam, Bot, Connected, Reserved, Ready, Picked, Verified bool
}

// Team counts a team's members, and the bots among them.
type Team struct{ Size, Bots int }

// Humans counts the members who are not bots.
func (t Team) Humans() int { return t.Size - t.Bots }

// Roster gives a lobby's players in join order, and its teams.
type Roster interface {
	Players() int
	Player(i int) Player
	Teams() int
	Team(i int) Team
}

// Lobby is a lobby at one moment.
type Lobby struct {
	Terms
	Roster
	Phase  string
	Locked bool
}

func (l *Lobby) count(matches func(Player) bool) int {
	n := 0
	for i := range l.Players() {
		if matches(l.Player(i)) {
			n++
		}
	}
	return n
}
