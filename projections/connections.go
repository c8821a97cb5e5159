package projections

import (
	"iter"

	"github.com/muster/muster/domain"
)

func (f *rosterFold) watchBy(spectator domain.PlayerID, connection domain.ConnectionID) {
	if f.watching == nil {
		f.watching = map[domain.PlayerID]domain.ConnectionID{}
	}
	f.watching[spectator] = connection
}

// Connections yields each connected human, seated or not, with the name of their connection, which may be empty.
func (v *Views) Connections() iter.Seq2[domain.PlayerID, domain.ConnectionID] {
	return func(yield func(domain.PlayerID, domain.ConnectionID) bool) {
		for _, s := range v.roster.players {
			if s.connected && !s.bot && !yield(s.id, s.connection) {
				return
			}
		}
		for _, s := range v.roster.spectators {
			if s.Connected && !yield(s.ID, v.roster.watching[s.ID]) {
				return
			}
		}
	}
}
