// Package directory indexes one worker's live lobbies, so that finding some does not look at them all.
package directory

import (
	"cmp"
	"maps"
	"sync"

	"github.com/google/btree"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

// Lobby is a snapshot of all that the index keeps of a lobby.
type Lobby struct {
	Listing projections.Listing
	Members Members
	// AdmitsLate says that the lobby has started, and that anyone may still join it.
	AdmitsLate bool
}

// Index is safe for concurrent use. A change never waits for a query, and a query sees every change before it.
type Index struct {
	// Changes wait in pending for the next query, or until there are many. Only the newest change of each lobby is kept,
	// so a busy lobby is not indexed anew after every command.
	pendingMu sync.Mutex
	pending   map[domain.LobbyID]Lobby

	mu          sync.RWMutex
	entries     map[domain.LobbyID]*entry
	terms       map[term]*postings // of the lobbies that are listed
	members     *btree.BTreeG[membership]
	connections *btree.BTreeG[link]
	nodes       *btree.FreeListG[*entry]
}

type entry struct {
	id    domain.LobbyID
	shape shape
	Lobby
}

// membership orders members by player and then by lobby.
type membership struct {
	player domain.PlayerID
	entry  *entry
}

func (a membership) less(b membership) bool {
	if order := cmp.Compare(a.player, b.player); order != 0 {
		return order < 0
	}
	return a.entry.id < b.entry.id
}

const (
	degree = 16
	// maxPending bounds the work that a query finds left over.
	maxPending = 768
)

// New returns an empty index.
func New() *Index {
	return &Index{
		pending: map[domain.LobbyID]Lobby{},
		entries: map[domain.LobbyID]*entry{}, terms: map[term]*postings{}, nodes: btree.NewFreeListG[*entry](btree.DefaultFreeListSize),
		members: btree.NewG(degree, membership.less), connections: btree.NewG(degree, link.less),
	}
}

// Len returns the number of live lobbies.
func (x *Index) Len() int {
	defer x.read()()
	return len(x.entries)
}

// Put notes a lobby as it is now, or forgets it if it has closed. Calls about one lobby must not overlap.
func (x *Index) Put(l Lobby) {
	x.pendingMu.Lock()
	x.pending[l.Listing.Lobby] = l
	many := len(x.pending) >= maxPending
	x.pendingMu.Unlock()
	if many && x.mu.TryLock() {
		defer x.mu.Unlock()
		x.applyPending()
	}
}

// Remove forgets a lobby.
func (x *Index) Remove(id domain.LobbyID) {
	x.Put(Lobby{Listing: projections.Listing{Lobby: id, Phase: domain.PhaseClosed}})
}

// read brings the index up to date, and locks it for a query.
func (x *Index) read() (unlock func()) {
	x.pendingMu.Lock()
	waiting := len(x.pending) > 0
	x.pendingMu.Unlock()
	if waiting {
		x.mu.Lock()
		x.applyPending()
		x.mu.Unlock()
	}
	x.mu.RLock()
	return x.mu.RUnlock
}

// applyPending and the methods below are called with x.mu held.
func (x *Index) applyPending() {
	x.pendingMu.Lock()
	pending := x.pending
	x.pending = map[domain.LobbyID]Lobby{}
	x.pendingMu.Unlock()
	for _, l := range pending {
		x.apply(l)
	}
}

func (x *Index) apply(l Lobby) {
	id := l.Listing.Lobby
	e := x.entries[id]
	if l.Listing.Phase == domain.PhaseClosed {
		if e != nil {
			x.moveMembers(e, nil)
			x.unpost(e)
			delete(x.entries, id)
		}
		return
	}
	if e == nil {
		e = &entry{id: id}
		x.entries[id] = e
	}
	x.moveMembers(e, l.Members.present)
	next := shapeOf(&l)
	if next == e.shape && maps.Equal(e.Listing.Attributes, l.Listing.Attributes) {
		e.Lobby = l
		return
	}
	x.unpost(e)
	e.Lobby, e.shape = l, next
	x.post(e)
}

func (x *Index) moveMembers(e *entry, now []member) {
	gone, come := difference(e.Members.present, now)
	for _, m := range gone {
		x.members.Delete(membership{m.id, e})
		if m.connection != "" {
			x.connections.Delete(link{m.connection, membership{m.id, e}})
		}
	}
	for _, m := range come {
		x.members.ReplaceOrInsert(membership{m.id, e})
		if m.connection != "" {
			x.connections.ReplaceOrInsert(link{m.connection, membership{m.id, e}})
		}
	}
}
