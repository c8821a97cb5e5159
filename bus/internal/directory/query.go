package directory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

// Query asks for lobbies. Workers send it to each other.
type Query struct {
	Attributes map[string]string `json:"attributes,omitzero"`

	// A listing, in order of id, takes these.
	Phase     domain.Phase    `json:"phase,omitzero"`
	FreeSeats int             `json:"free_seats,omitzero"`
	Player    domain.PlayerID `json:"player,omitzero"`
	After     domain.LobbyID  `json:"after,omitzero"`
	Limit     int             `json:"limit,omitzero"`

	// Party, if above 0, asks instead for the one fullest lobby that so many can join, leaving out Except.
	Party  int              `json:"party,omitzero"`
	Except []domain.LobbyID `json:"except,omitzero"`
}

// Find answers a query, and reports whether more lobbies follow.
func (x *Index) Find(q Query) (found []projections.Listing, more bool) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	var entries []*entry
	switch {
	case q.Party > 0:
		entries, q.Limit = x.fullest(q), 1
	case q.Player != "":
		entries = x.ofPlayer(q)
	default:
		entries = x.list(q)
	}
	for _, e := range entries[:min(len(entries), q.Limit)] {
		found = append(found, e.listing)
	}
	return found, len(entries) > q.Limit
}

func (q *Query) takes(s shape) bool {
	return (q.Phase == "" || s.phase == q.Phase) && s.free >= q.FreeSeats && s.party >= q.Party
}

func (q *Query) matches(e *entry) bool {
	for key, wanted := range q.Attributes {
		if value, has := e.listing.Attributes[key]; !has || value != wanted {
			return false
		}
	}
	return e.id > q.After && !slices.Contains(q.Except, e.id)
}

// rarest returns the postings of the query's least common term, among which are all of its matches.
func (x *Index) rarest(q Query) *postings {
	var rarest *postings
	for _, t := range termsOf(q.Attributes) {
		p := x.terms[t]
		if p == nil {
			return &postings{}
		}
		if rarest == nil || p.count < rarest.count {
			rarest = p
		}
	}
	return rarest
}

// list returns up to one more than the limit.
func (x *Index) list(q Query) []*entry {
	var first []*entry
	for s, lobbies := range x.rarest(q).shapes {
		if !q.takes(s) {
			continue
		}
		lobbies.AscendGreaterOrEqual(&entry{id: q.After}, func(e *entry) bool {
			at, _ := slices.BinarySearchFunc(first, e.id, func(e *entry, id domain.LobbyID) int { return cmp.Compare(e.id, id) })
			if at <= q.Limit && q.matches(e) {
				first = slices.Insert(first[:min(len(first), q.Limit)], at, e)
			}
			return at <= q.Limit
		})
	}
	return first
}

func (x *Index) ofPlayer(q Query) []*entry {
	var found []*entry
	x.members.AscendGreaterOrEqual(membership{q.Player, &entry{id: q.After}}, func(m membership) bool {
		if m.player == q.Player && q.takes(shapeOf(&m.entry.listing)) && q.matches(m.entry) {
			found = append(found, m.entry)
		}
		return m.player == q.Player && len(found) <= q.Limit
	})
	return found
}

func (x *Index) fullest(q Query) []*entry {
	p := x.rarest(q)
	var best []*entry
	for _, s := range slices.SortedFunc(maps.Keys(p.shapes), shape.compare) {
		if len(best) > 0 && shapeOf(&best[0].listing).compare(s) < 0 {
			break
		}
		if q.takes(s) {
			p.shapes[s].Ascend(func(e *entry) bool {
				matches := q.matches(e)
				if matches && (len(best) == 0 || e.id < best[0].id) {
					best = []*entry{e}
				}
				return !matches
			})
		}
	}
	return best
}

// compare puts first the shape with the higher share of its seats held by humans, and then the one with more humans.
func (a shape) compare(b shape) int {
	ofA, ofB := a.seats-a.free, b.seats-b.free
	return cmp.Or(cmp.Compare(ofB*a.seats, ofA*b.seats), cmp.Compare(ofB, ofA))
}

// Fuller orders listings as a query for a party does.
func Fuller(a, b projections.Listing) int {
	return cmp.Or(shapeOf(&a).compare(shapeOf(&b)), cmp.Compare(a.Lobby, b.Lobby))
}
