package domain

import (
	"slices"
	"sync"
)

// spareLobbies holds the copies that were made to undo a command and were not needed. Nearly none is, and the next
// copy takes over their memory.
var spareLobbies = sync.Pool{New: func() any { return new(Lobby) }}

// clone copies all that an event can change.
func (l *Lobby) clone() (c Lobby) {
	l.copyTo(&c)
	return c
}

// copyTo is [Lobby.clone] into a lobby that nothing else refers to.
func (l *Lobby) copyTo(c *Lobby) {
	players, spectators, teams := copyEach(c.players, l.players), copyEach(c.spectators, l.spectators), copyEach(c.teams, l.teams)
	*c = *l
	c.players, c.spectators, c.teams = players, spectators, teams
	c.banned, c.assigned, c.departed = slices.Clone(l.banned), slices.Clone(l.assigned), slices.Clone(l.departed)
	c.seatQueue = slices.Clone(l.seatQueue)
}

// copyEach returns copies of the items. It overwrites the values that spare points to, also those beyond its length.
func copyEach[T any](spare, items []*T) []*T {
	copies := slices.Grow(spare[:0], len(items))[:len(items)]
	for i, item := range items {
		if copies[i] == nil {
			copies[i] = new(T)
		}
		*copies[i] = *item
	}
	return copies
}
