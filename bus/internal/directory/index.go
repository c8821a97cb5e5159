// Package directory indexes one worker's live lobbies, so that finding some does not look at them all.
package directory

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/google/btree"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

// Index is safe for concurrent use.
type Index struct {
	mu      sync.RWMutex
	entries map[domain.LobbyID]*entry
	terms   map[term]*postings // of public lobbies
	members *btree.BTreeG[membership]
	nodes   *btree.FreeListG[*entry]
}

type entry struct {
	id      domain.LobbyID
	listing projections.Listing
	members []domain.PlayerID
}

// term is an attribute with its value or, as the zero value, something that every lobby has.
type term struct {
	key, value string
	given      bool
}

// shape is all that a query asks of a lobby, apart from its attributes. Few shapes are in use at one time.
type shape struct {
	phase              domain.Phase
	seats, free, party int // party is 0 unless the lobby is joinable
}

// postings are the lobbies that have one term, by shape and then by id.
type postings struct {
	count  int
	shapes map[shape]*btree.BTreeG[*entry]
}

type membership struct {
	player domain.PlayerID
	entry  *entry
}

const degree = 16

// New returns an empty index.
func New() *Index {
	return &Index{
		entries: map[domain.LobbyID]*entry{}, terms: map[term]*postings{}, nodes: btree.NewFreeListG[*entry](btree.DefaultFreeListSize),
		members: btree.NewG(degree, func(a, b membership) bool {
			if order := cmp.Compare(a.player, b.player); order != 0 {
				return order < 0
			}
			return a.entry.id < b.entry.id
		}),
	}
}

func byID(a, b *entry) bool { return a.id < b.id }

func shapeOf(l *projections.Listing) shape {
	s := shape{phase: l.Phase, seats: l.MaxPlayers, free: l.FreeSeats}
	if l.Joinable {
		s.party = l.LargestParty
	}
	return s
}

func termsOf(attributes map[string]string) []term {
	terms := make([]term, 1, 1+len(attributes))
	for key, value := range attributes {
		terms = append(terms, term{key: key, value: value, given: true})
	}
	return terms
}

// Len returns the number of live lobbies.
func (x *Index) Len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.entries)
}

// Update notes a lobby's listing after the given events, from which it takes who has come and gone.
func (x *Index) Update(listing projections.Listing, events []domain.Event) {
	x.mu.Lock()
	defer x.mu.Unlock()
	e := x.put(listing)
	if e == nil {
		return
	}
	for _, event := range events {
		switch event := event.(type) {
		case domain.PlayerJoined:
			if !event.Bot {
				x.enter(e, event.Player)
			}
		case domain.PlayerLeft:
			e.members = slices.DeleteFunc(e.members, func(id domain.PlayerID) bool { return id == event.Player })
			x.members.Delete(membership{event.Player, e})
		}
	}
}

// Replace notes a lobby's listing and all of its human members.
func (x *Index) Replace(listing projections.Listing, members []domain.PlayerID) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(listing.Lobby)
	if e := x.put(listing); e != nil {
		for _, player := range members {
			x.enter(e, player)
		}
	}
}

// Remove forgets a lobby.
func (x *Index) Remove(id domain.LobbyID) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(id)
}

func (x *Index) enter(e *entry, player domain.PlayerID) {
	e.members = append(e.members, player)
	x.members.ReplaceOrInsert(membership{player, e})
}

// put returns nil for a lobby that has closed.
func (x *Index) put(listing projections.Listing) *entry {
	e := x.entries[listing.Lobby]
	switch {
	case listing.Phase == domain.PhaseClosed:
		x.remove(listing.Lobby)
		return nil
	case e == nil:
		e = &entry{id: listing.Lobby}
		x.entries[e.id] = e
	case shapeOf(&e.listing) == shapeOf(&listing) && e.listing.Visibility == listing.Visibility && maps.Equal(e.listing.Attributes, listing.Attributes):
		e.listing = listing
		return e
	}
	x.unpost(e)
	e.listing = listing
	x.post(e)
	return e
}

func (x *Index) remove(id domain.LobbyID) {
	e := x.entries[id]
	if e == nil {
		return
	}
	for _, player := range e.members {
		x.members.Delete(membership{player, e})
	}
	x.unpost(e)
	delete(x.entries, id)
}

func (e *entry) isPublic() bool { return e.listing.Visibility == "public" }

func (x *Index) post(e *entry) {
	if !e.isPublic() {
		return
	}
	s := shapeOf(&e.listing)
	for _, t := range termsOf(e.listing.Attributes) {
		p := x.terms[t]
		if p == nil {
			p = &postings{shapes: map[shape]*btree.BTreeG[*entry]{}}
			x.terms[t] = p
		}
		if p.shapes[s] == nil {
			p.shapes[s] = btree.NewWithFreeListG(degree, byID, x.nodes)
		}
		p.shapes[s].ReplaceOrInsert(e)
		p.count++
	}
}

func (x *Index) unpost(e *entry) {
	if !e.isPublic() {
		return
	}
	s := shapeOf(&e.listing)
	for _, t := range termsOf(e.listing.Attributes) {
		p := x.terms[t]
		if p.shapes[s].Delete(e); p.shapes[s].Len() == 0 {
			delete(p.shapes, s)
		}
		if p.count--; p.count == 0 {
			delete(x.terms, t)
		}
	}
}
