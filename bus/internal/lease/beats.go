package lease

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/internal/jsonout"
)

// pingTime is how long NATS may take to say that a worker has no connection.
const pingTime = 100 * time.Millisecond

func beatKey(worker Worker) string { return "beat." + string(worker) }

func (k *Keeper) readBeat(ctx context.Context, worker Worker) (b beat, at store.Sequence, err error) {
	data, at, err := k.kv.Peek(ctx, beatKey(worker))
	if json.Unmarshal(data, &b) != nil {
		b = beat{}
	}
	return b, at, err
}

// eachBeat calls do at once and then once a beat, until ctx ends. Each call has a bounded time.
func eachBeat(ctx context.Context, do func(context.Context)) {
	ticker := time.NewTicker(beatPeriod)
	defer ticker.Stop()
	for ctx.Err() == nil {
		bounded, cancel := context.WithTimeout(ctx, roundTimeout)
		do(bounded)
		cancel()
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
}

func (k *Keeper) keepBeating(ctx context.Context, holder Holder) {
	failing := false
	eachBeat(ctx, func(bounded context.Context) {
		err := k.beat(ctx, bounded, holder)
		if errors.Is(err, store.ErrConflict) { // A beat that timed out has landed, or this worker has been struck out.
			if err = k.readOwnBeat(bounded); err == nil {
				err = k.beat(ctx, bounded, holder)
			}
		}
		if err != nil && !failing && ctx.Err() == nil {
			k.log.Warn().Err(err).Msg("cannot renew the lease")
		}
		failing = err != nil
	})
}

func (k *Keeper) readOwnBeat(ctx context.Context) error {
	b, at, err := k.readBeat(ctx, k.self)
	if err == nil {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.state.own = sighting{beat: b, at: at}
	}
	return err
}

func (k *Keeper) beat(ctx, bounded context.Context, holder Holder) error {
	k.mu.Lock()
	b, expected, made := k.state.nextBeat(), k.state.own.at, time.Now()
	k.mu.Unlock()
	at, err := k.kv.Swap(bounded, beatKey(k.self), jsonout.Value(nil, b), expected)
	if err != nil {
		return err
	}
	k.obey(ctx, holder, func() orders {
		if k.state.table.Stays[k.self] != b.Stay {
			k.poke()
		}
		return k.state.confirmBeat(b, at, made)
	})
	return nil
}

func (k *Keeper) keepWatching(ctx context.Context) {
	eachBeat(ctx, func(ctx context.Context) {
		k.mu.Lock()
		workers := k.state.toWatch(time.Now())
		k.mu.Unlock()
		for _, worker := range workers {
			_ = k.watch(ctx, worker) // After an error the next beat tries again.
		}
		k.mu.RLock()
		defer k.mu.RUnlock()
		if k.state.anyEnded() {
			k.poke()
		}
	})
}

// watch reads a worker's beat, and strikes the worker out if the beat has stood still for too long.
func (k *Keeper) watch(ctx context.Context, worker Worker) error {
	b, at, err := k.readBeat(ctx, worker)
	if err != nil {
		return err
	}
	k.mu.Lock()
	k.state.saw(worker, b, at, time.Now())
	lapses := k.state.watched[worker].since.Add(k.state.length)
	k.mu.Unlock()
	if wait := time.Until(lapses); wait > 0 && wait < beatPeriod { // The next look would be late. A beat meanwhile fails the swap.
		store.Pause(ctx, wait)
	}
	k.mu.Lock()
	_, _, due := k.state.overdue(worker, true, time.Now())
	strike, at, dueIfGone := k.state.overdue(worker, false, time.Now())
	k.mu.Unlock()
	if !due && (!dueIfGone || connected(ctx, k.nc, k.namespace, worker, pingTime)) {
		return nil
	}
	if at, err = k.kv.Swap(ctx, beatKey(worker), jsonout.Value(nil, strike), at); err != nil {
		return err
	}
	k.log.Warn().Str("worker", string(worker)).Msg("struck out a worker that has stopped renewing its lease")
	k.mu.Lock()
	defer k.mu.Unlock()
	k.state.saw(worker, strike, at, time.Now())
	return nil
}
