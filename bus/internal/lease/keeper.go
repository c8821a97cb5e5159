package lease

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/wire"
)

const (
	// length is how long other workers wait for a beat before they take over. It is most of the pause after a worker dies.
	length = 1500 * time.Millisecond
	// trusted is how long a worker relies on its own lease. It is shorter, in case that worker's clock runs slow.
	trusted      = length * 9 / 10
	beatPeriod   = 200 * time.Millisecond
	roundTimeout = time.Second
	// lastAnswers is how long a worker that has left the table may still be answering what it was sent.
	lastAnswers = 300 * time.Millisecond
	tableKey    = "table"
)

// Holder serves the buckets that a Keeper is given.
type Holder interface {
	// Acquire starts serving buckets, without blocking.
	Acquire(buckets []int)
	// Prepare makes buckets quick to take over, while it goes on serving them.
	Prepare(ctx context.Context, buckets []int)
	// Release stops serving buckets, and returns once nothing more is written or answered for them.
	Release(buckets []int)
	// Forfeit takes effect at once: the buckets may have another owner, so nothing more is answered for them.
	Forfeit(buckets []int)
}

type holding int

const (
	free holding = iota
	serving
	releasing
	forfeiting // releasing, after other workers have taken over
	released   // no longer served, though the table still names this worker
)

// Keeper holds one worker's lease.
type Keeper struct {
	self    Worker
	kv      *store.KV
	nc      *nats.Conn
	subject string // where a worker says that owners have changed
	log     zerolog.Logger
	wake    chan struct{}
	work    sync.WaitGroup

	// For the goroutine in Run alone.
	holder   Holder
	watched  map[Worker]sighting
	lastRead time.Time

	mu      sync.RWMutex
	table   table
	until   time.Time
	changed chan struct{} // closed and replaced after each renewal
	held    [wire.Buckets]holding
	present map[Worker]presence
	leaving bool
}

type presence struct {
	ctx context.Context
	end context.CancelFunc
}

type sighting struct {
	beat  uint64
	since time.Time
}

// NewKeeper returns a keeper with a new id and no lease.
func NewKeeper(nc *nats.Conn, kv *store.KV, namespace wire.Namespace, log zerolog.Logger) *Keeper {
	return &Keeper{
		self: Worker(rand.Text()[:8]), kv: kv, nc: nc, subject: namespace.Own("leases"), log: log,
		wake: make(chan struct{}, 1), changed: make(chan struct{}), present: map[Worker]presence{},
	}
}

// Run keeps the lease until ctx ends or, after [Keeper.Leave], until the buckets are handed over.
func (k *Keeper) Run(ctx context.Context, holder Holder) error {
	k.holder = holder
	sub, err := k.nc.Subscribe(k.subject, func(*nats.Msg) { k.poke() })
	if err != nil {
		return fmt.Errorf("listening for lease changes: %w", err)
	}
	defer k.work.Wait()
	defer sub.Unsubscribe() //nolint:errcheck // It fails only if the connection is closed.
	beat := time.NewTicker(beatPeriod)
	defer beat.Stop()
	for failing := false; ; {
		left, err := k.round(ctx)
		switch {
		case left:
			return nil
		case errors.Is(err, store.ErrConflict):
			continue
		case err != nil && !failing && ctx.Err() == nil:
			k.log.Warn().Err(err).Msg("cannot renew the lease")
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-beat.C:
		case <-k.wake:
		}
	}
}

func (k *Keeper) poke() {
	select {
	case k.wake <- struct{}{}:
	default:
	}
}

// Leave asks Run to hand every bucket over and return.
func (k *Keeper) Leave() {
	k.mu.Lock()
	k.leaving = true
	k.mu.Unlock()
	k.poke()
}

func read(ctx context.Context, get func(context.Context, string) ([]byte, store.Sequence, error)) (t table, at store.Sequence, err error) {
	data, at, err := get(ctx, tableKey)
	if data != nil && json.Unmarshal(data, &t) != nil {
		t = table{} // A table that cannot be read is overwritten. Meanwhile the fence keeps the lobbies whole.
	}
	return t, at, err
}

func (k *Keeper) round(ctx context.Context) (left bool, err error) {
	bounded, cancel := context.WithTimeout(ctx, roundTimeout)
	defer cancel()
	current, at, err := read(bounded, k.kv.Peek) // The swap fails if this is out of date.
	if err != nil {
		return false, err
	}
	c := k.plan(ctx, current)
	next, sent := current.next(c), time.Now()
	if _, err := k.kv.Swap(bounded, tableKey, jsonout.Value(nil, next), at); err != nil {
		return false, err
	}
	k.adopt(ctx, next, c, sent)
	if next.Owners != current.Owners || len(next.Beats) != len(current.Beats) {
		_ = k.nc.Publish(k.subject, nil) // The others would learn of it at their next beat.
		k.log.Info().Int("workers", len(next.Beats)).Int("buckets", next.loads()[k.self]).Msg("the buckets are shared out anew")
	}
	return c.leaving, nil
}

func (k *Keeper) plan(ctx context.Context, current table) change {
	c := change{self: k.self, expired: k.expired(current)}
	k.mu.Lock()
	defer k.mu.Unlock()
	var lost []int
	c.leaving = k.leaving
	for bucket, state := range k.held {
		switch {
		case state == released:
			c.released = append(c.released, bucket)
		case (state == serving || state == releasing) && current.Owners[bucket] != k.self:
			lost = append(lost, bucket)
		}
		c.leaving = c.leaving && (state == free || state == released)
	}
	if len(lost) > 0 {
		k.log.Warn().Int("buckets", len(lost)).Msg("the lease ran out, and other workers took over")
		k.holder.Forfeit(lost)
		k.release(ctx, lost)
		for _, bucket := range lost {
			k.held[bucket] = forfeiting
		}
	}
	return c
}

// expired returns the workers whose beat has stood still for a lease. Time in which the table could not be
// read does not count, since they could not write it either.
func (k *Keeper) expired(current table) (workers []Worker) {
	now := time.Now()
	if now.Sub(k.lastRead) > roundTimeout {
		k.watched = nil
	}
	watched := map[Worker]sighting{}
	for worker, beat := range current.Beats {
		seen, known := k.watched[worker]
		if !known || seen.beat != beat {
			seen = sighting{beat: beat, since: now}
		}
		watched[worker] = seen
		if worker != k.self && now.Sub(seen.since) >= length {
			workers = append(workers, worker)
		}
	}
	k.watched, k.lastRead = watched, now
	return workers
}

// adopt acts on a table that this worker has just written.
func (k *Keeper) adopt(ctx context.Context, next table, c change, sent time.Time) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, bucket := range c.released {
		k.held[bucket] = free
	}
	var gained, all []int
	for bucket, owner := range next.Owners {
		if owner == k.self && k.held[bucket] == free && !k.leaving {
			k.held[bucket], gained = serving, append(gained, bucket)
		}
		all = append(all, bucket)
	}
	if len(gained) > 0 {
		k.holder.Acquire(gained)
	}
	if k.leaving {
		k.release(ctx, all)
	} else {
		k.release(ctx, next.surplus(k.self))
	}
	k.notePresence(next)
	k.table, k.until = next, sent.Add(trusted)
	close(k.changed)
	k.changed = make(chan struct{})
}

// release lets go of those of the buckets that are being served, without holding up the lease. k.mu is held.
func (k *Keeper) release(ctx context.Context, buckets []int) {
	var going []int
	for _, bucket := range buckets {
		if k.held[bucket] == serving {
			k.held[bucket], going = releasing, append(going, bucket)
		}
	}
	if len(going) == 0 {
		return
	}
	k.work.Go(func() {
		k.holder.Prepare(ctx, going)
		k.holder.Release(going)
		k.mu.Lock()
		for _, bucket := range going {
			k.held[bucket] = released
		}
		k.mu.Unlock()
		k.poke()
	})
}

// notePresence is called with k.mu held.
func (k *Keeper) notePresence(next table) {
	for worker, p := range k.present {
		if _, alive := next.Beats[worker]; !alive {
			time.AfterFunc(lastAnswers, p.end)
			delete(k.present, worker)
		}
	}
	for worker := range next.Beats {
		if _, known := k.present[worker]; !known {
			ctx, end := context.WithCancel(context.Background())
			k.present[worker] = presence{ctx: ctx, end: end}
		}
	}
}
