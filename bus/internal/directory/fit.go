package directory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/protocol"
)

// Fit says how well a lobby suits a quick join.
type Fit struct {
	// Seated says that one of the players has a seat in the lobby already.
	Seated  bool `json:"seated,omitzero"`
	Started bool `json:"started,omitzero"`
	// Present is how many of the lobby's Seats are held by humans who have not dropped.
	Present int `json:"present,omitzero"`
	Seats   int `json:"seats,omitzero"`
}

func (s shape) fit() Fit {
	return Fit{Started: s.phase == domain.PhaseStarted, Present: s.present, Seats: s.seats}
}

func (f Fit) class() int {
	switch {
	case f.Seated:
		return 0
	case !f.Started:
		return 1
	}
	return 2
}

// compare puts first a lobby that has one of the players, then the open ones, and then the started ones. Among
// those, the first has the highest share of its seats held by present humans, and then the most of them.
func (f Fit) compare(other Fit) int {
	return cmp.Or(
		cmp.Compare(f.class(), other.class()),
		cmp.Compare(other.Present*f.Seats, f.Present*other.Seats),
		cmp.Compare(other.Present, f.Present),
	)
}

// Offer is a lobby that a quick join may try.
type Offer struct {
	Lobby domain.LobbyID `json:"lobby"`
	// Room is how many parties of the query's size its free seats could take. Sure is how many of those are sure to find a team.
	Room int `json:"room"`
	Sure int `json:"sure"`
	Fit
}

func (e *entry) offer(party int) Offer {
	offer := Offer{Lobby: e.id, Room: e.shape.free / party, Sure: e.shape.party / party, Fit: e.shape.fit()}
	if party == 1 {
		offer.Sure = offer.Room
	}
	return offer
}

// Better orders offers, from whichever workers.
func Better(a, b Offer) int { return cmp.Or(a.compare(b.Fit), cmp.Compare(a.Lobby, b.Lobby)) }

func (x *Index) bestFit(q Query) Result {
	if e := x.seating(q, q.Players...); e != nil {
		return Result{Offers: []Offer{{Lobby: e.id, Fit: Fit{Seated: true}}}}
	}
	return Result{Offers: x.fullest(q, 1)}
}

// crowdFit sets apart the players who have a seat already, or whom one of the lobbies has kicked.
func (x *Index) crowdFit(q Query) Result {
	players := q.Players
	q.Players = nil
	offers, kicked := x.fullest(q, q.Crowd), map[domain.PlayerID]bool{}
	for _, offer := range offers {
		for _, id := range x.entries[offer.Lobby].Members.kicked {
			kicked[id] = true
		}
	}
	apart := slices.DeleteFunc(slices.Clone(players), func(id domain.PlayerID) bool { return !kicked[id] && x.seating(q, id) == nil })
	return Result{Offers: offers, Apart: apart}
}

// reaches reports whether a quick join considers lobbies of a shape. One that names no mode skips the modes' lobbies.
func (q *Query) reaches(s shape) bool {
	_, namesMode := q.Attributes[protocol.ModeAttribute]
	return s.public && s.hasMode == namesMode
}

// seating returns the first lobby, by id, in which one of the players has a seat.
func (x *Index) seating(q Query, players ...domain.PlayerID) (first *entry) {
	for _, player := range players {
		for e := range x.lobbiesOf(player, "") {
			seated := e.Members.present[e.Members.index(player)].seated
			if seated && q.reaches(e.shape) && q.matches(e) && (first == nil || e.id < first.id) {
				first = e
			}
		}
	}
	return first
}

// fullest returns up to so many of the best lobbies.
func (x *Index) fullest(q Query, wanted int) (best []Offer) {
	p := x.rarest(termsOf(q.Attributes))
	for _, s := range slices.SortedFunc(maps.Keys(p.shapes), func(a, b shape) int { return a.fit().compare(b.fit()) }) {
		if len(best) == wanted && best[wanted-1].compare(s.fit()) < 0 {
			break
		}
		if !q.reaches(s) || s.party < q.Party || s.fit().Started && !q.InProgress {
			continue
		}
		enough := len(best) + wanted
		p.shapes[s].Ascend(func(e *entry) bool {
			if q.matches(e) && !q.avoids(e) {
				best = append(best, e.offer(q.Party))
			}
			return len(best) < enough
		})
		slices.SortFunc(best, Better)
		best = best[:min(len(best), wanted)]
	}
	return best
}

// avoids reports whether the lobby is excepted, or has kicked one of the players.
func (q *Query) avoids(e *entry) bool {
	return slices.Contains(q.Except, e.id) ||
		slices.ContainsFunc(e.Members.kicked, func(id domain.PlayerID) bool { return slices.Contains(q.Players, id) })
}
