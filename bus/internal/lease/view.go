package lease

import (
	"context"
	"maps"
	"time"

	"github.com/muster/muster/bus/internal/store"
)

// Self returns this worker's id.
func (k *Keeper) Self() Worker { return k.self }

// Valid reports whether no other worker can have taken this one's buckets, by the monotonic clock.
func (k *Keeper) Valid() bool {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return !k.forfeiting && k.state.valid(time.Now())
}

// Renewed returns a channel that is closed at the next renewal, when owners may have changed.
func (k *Keeper) Renewed() <-chan struct{} {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.changed
}

// Await reports whether the lease is valid, having waited for a renewal if it was not.
func (k *Keeper) Await(ctx context.Context) bool {
	for {
		renewed := k.Renewed()
		if k.Valid() {
			return true
		}
		select {
		case <-renewed:
		case <-ctx.Done():
			return false
		}
	}
}

// Owner returns the worker that had a bucket at the last renewal, or "".
func (k *Keeper) Owner(bucket int) Worker {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.state.table.Owners[bucket]
}

// Workers returns those that were running at the last renewal.
func (k *Keeper) Workers() []Worker {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.state.table.workers()
}

// Presence returns a context that ends when no more answers can be expected from a worker.
func (k *Keeper) Presence(worker Worker) context.Context {
	k.mu.RLock()
	defer k.mu.RUnlock()
	if p, known := k.present[worker]; known {
		return p.ctx
	}
	return context.Background()
}

// AnyRunning reports whether some worker is renewing its lease.
func AnyRunning(ctx context.Context, kv *store.KV) (bool, error) {
	first, _, err := read(ctx, kv.Get)
	if err != nil || len(first.Beats) == 0 {
		return false, err
	}
	store.Pause(ctx, standardTerms.trusted)
	second, _, err := read(ctx, kv.Get)
	return !maps.Equal(first.Beats, second.Beats), err
}
