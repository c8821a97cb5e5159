package gateway

import (
	"sync"

	"github.com/muster/muster/domain"
)

// crowd counts the commands under way for each lobby. The client retries an overloaded lobby, so without a bound
// here one flooded lobby would take all of the gateway's places.
type crowd struct {
	limit int64

	mu      sync.Mutex
	waiting map[domain.LobbyID]int64
}

// enter takes a place, which the caller gives back with leave.
func (c *crowd) enter(lobby domain.LobbyID) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting[lobby] >= c.limit {
		return refuse(domain.CodeOverloaded, "the lobby has its limit of %d commands waiting", c.limit)
	}
	c.waiting[lobby]++
	return nil
}

func (c *crowd) leave(lobby domain.LobbyID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting[lobby]--; c.waiting[lobby] == 0 {
		delete(c.waiting, lobby)
	}
}
