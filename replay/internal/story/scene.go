package story

import (
	"maps"
	"strconv"

	"github.com/muster/muster/domain"
)

// Scene is what a sentence needs to know of the lobby beyond its own event. A copy is unaffected by later events.
type Scene struct {
	Settings *domain.Settings
	teams    map[int]string
}

// Apply moves the scene past an event.
func (s *Scene) Apply(e domain.Event) {
	switch e := e.(type) {
	case domain.LobbyCreated:
		s.Settings = &e.Settings
	case domain.SettingsChanged:
		s.Settings = &e.Settings
	case domain.TeamCreated:
		teams := map[int]string{}
		maps.Copy(teams, s.teams)
		teams[e.Team] = e.Name
		s.teams = teams
	}
}

// Team returns the name that a team has, or last had.
func (s *Scene) Team(index int) string {
	if name, known := s.teams[index]; known {
		return name
	}
	if index == domain.NoTeam {
		return "no team"
	}
	return "team " + strconv.Itoa(index)
}
