package bus

import (
	"context"
	"fmt"
	"sync"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
)

// Revocations reads the store's revocations as they are made, so that none rests on the message that announces it.
// It is not safe for concurrent use.
type Revocations struct {
	meta  *store.KV
	known *revokedKeys
	read  store.Sequence
}

// Revocations returns a reader of the revocations that are made from now on.
func (s *Service) Revocations(ctx context.Context) (*Revocations, error) {
	_, last, err := s.store.Meta.Peek(ctx, revocationPrefix+"*")
	if err != nil {
		return nil, fmt.Errorf("finding the last revocation: %w", err)
	}
	return &Revocations{meta: s.store.Meta, known: &s.revoked, read: last}, nil
}

// Next returns a test for the players whose tokens have been revoked since the last call, or nil if there are none.
// What it cannot read now, a later call reads.
func (r *Revocations) Next(ctx context.Context) (revoked func(domain.PlayerID) bool) {
	keys := map[string]bool{}
	for {
		key, at, err := r.meta.PeekNext(ctx, revocationPrefix, r.read)
		if err != nil || key == "" {
			break
		}
		keys[key], r.read = true, at
		r.known.keys.Store(key, nil)
	}
	if len(keys) == 0 {
		return nil
	}
	return func(player domain.PlayerID) bool { return keys[revocationKey(player)] }
}

// revokedKeys has the key of every revocation that this process has seen. Most players have none. Their sign-ins do not
// ask the store if this process is its only writer, and otherwise need not look for a damaged key.
type revokedKeys struct {
	keys   sync.Map
	mu     sync.Mutex
	listed bool // the keys from before this process began
}

// lacks is false for a key that is damaged, and while the keys cannot be listed.
func (r *revokedKeys) lacks(ctx context.Context, meta *store.KV, key string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.listed {
		names, err := meta.Names(ctx, revocationPrefix)
		for _, name := range names {
			r.keys.Store(name, nil)
		}
		r.listed = err == nil
	}
	_, has := r.keys.Load(key)
	return r.listed && !has
}
