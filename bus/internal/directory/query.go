package directory

import (
	"iter"
	"slices"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/projections"
)

// Query asks for a listing, unless Party or Connections is set. Workers send it to each other.
type Query struct {
	Attributes map[string]string `json:"attributes,omitzero"`

	// A listing takes these.
	Phase     domain.Phase    `json:"phase,omitzero"`
	Stage     domain.Stage    `json:"stage,omitzero"`
	FreeSeats int             `json:"free_seats,omitzero"`
	Player    domain.PlayerID `json:"player,omitzero"`
	Lobby     domain.LobbyID  `json:"lobby,omitzero"`
	Modes     []string        `json:"modes,omitzero"`
	Order     Order           `json:"order,omitzero"`
	After     Place           `json:"after,omitzero"`
	Limit     int             `json:"limit,omitzero"`

	// Party, if above 0, asks for the best lobby for a quick join of that many Players, leaving out Except.
	Party      int               `json:"party,omitzero"`
	Players    []domain.PlayerID `json:"players,omitzero"`
	Except     []domain.LobbyID  `json:"except,omitzero"`
	InProgress bool              `json:"in_progress,omitzero"`
	// Crowd, if above 0, says that Players are so many parties of the size Party, and asks for as many lobbies.
	Crowd int `json:"crowd,omitzero"`

	// Connections asks for up to Limit connected members.
	Connections *protocol.ConnectionsRequest `json:"connections,omitzero"`
}

// Result answers a query.
type Result struct {
	Lobbies []projections.Listing `json:"lobbies"`
	// More says that more lobbies follow in a listing.
	More bool `json:"more"`
	// Offers answers a quick join, with the best first. Apart has the players of a crowd who need a query of their own.
	Offers      []Offer               `json:"offers,omitzero"`
	Apart       []domain.PlayerID     `json:"apart,omitzero"`
	Connections []protocol.Connection `json:"connections,omitzero"`
}

// Find answers a query.
func (x *Index) Find(q Query) Result {
	defer x.read()()
	var entries []*entry
	switch {
	case q.Connections != nil:
		return Result{Connections: x.connected(*q.Connections, q.Limit)}
	case q.Crowd > 0:
		return x.crowdFit(q)
	case q.Party > 0:
		return x.bestFit(q)
	case q.Player != "":
		entries = x.ofPlayer(q)
	case q.Lobby != "":
		if e := x.entries[q.Lobby]; e != nil && q.takes(e.shape) && q.matches(e) {
			entries = []*entry{e}
		}
	default:
		entries = x.list(q)
	}
	result := Result{More: len(entries) > q.Limit}
	for _, e := range entries[:min(len(entries), q.Limit)] {
		result.Lobbies = append(result.Lobbies, e.Listing)
	}
	return result
}

// takes reports whether a listing may have lobbies of a shape.
func (q *Query) takes(s shape) bool {
	// A fleet has to find every lobby that waits for a game server. A player's listing always names modes.
	visible := s.public || q.Player != "" || q.Stage == domain.StageServer && len(q.Modes) == 0
	return visible && (q.Phase == "" || s.phase == q.Phase) && (q.Stage == "" || s.stage == q.Stage) &&
		s.free >= q.FreeSeats && (len(q.Modes) == 0 || s.hasMode)
}

// matches checks the part of a query that a shape does not answer.
func (q *Query) matches(e *entry) bool {
	for key, wanted := range q.Attributes {
		if value, has := e.Listing.Attributes[key]; !has || value != wanted {
			return false
		}
	}
	follows := q.After == Place{} || q.Order.PlaceOf(&e.Listing).Compare(q.After) > 0
	return follows && (q.Lobby == "" || e.id == q.Lobby) &&
		(len(q.Modes) == 0 || slices.Contains(q.Modes, e.Listing.Attributes[protocol.ModeAttribute]))
}

// list returns up to one more than the limit.
func (x *Index) list(q Query) []*entry {
	first := firstEntries{q: &q}
	for s, lobbies := range x.rarest(termsOf(q.Attributes)).shapes {
		if q.takes(s) {
			lobbies.AscendGreaterOrEqual(&entry{id: q.startID()}, first.offer)
		}
	}
	return first.entries
}

// ofPlayer returns up to one more than the limit.
func (x *Index) ofPlayer(q Query) []*entry {
	first := firstEntries{q: &q}
	for e := range x.lobbiesOf(q.Player, q.startID()) {
		if q.takes(e.shape) && !first.offer(e) {
			break
		}
	}
	return first.entries
}

// lobbiesOf yields a member's lobbies in order of id, from the given id on.
func (x *Index) lobbiesOf(player domain.PlayerID, from domain.LobbyID) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		x.members.AscendGreaterOrEqual(membership{player, &entry{id: from}}, func(m membership) bool {
			return m.player == player && yield(m.entry)
		})
	}
}
