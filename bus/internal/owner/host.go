// Package owner runs the lobbies of the buckets that this process owns: it loads them, steps them one task at a
// time, stores and publishes what they decide, and fires their timers.
//
// All that it keeps in memory is a cache of the log. When in doubt it forgets a lobby and reads it again.
package owner

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/muster/muster/bus/internal/catalogs"
	"github.com/muster/muster/bus/internal/directory"
	"github.com/muster/muster/bus/internal/metrics"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/wire"
)

// The bounds on the tasks that are waiting.
const (
	MaxLobbyTasks = 1024
	MaxTasks      = 65536
	maxTaskBytes  = 256 << 20
)

const (
	maxLoads       = 64
	maxIdleRunners = 1024
)

// Timer is the part of a [time.Timer] that a lobby uses.
type Timer interface {
	Stop() bool
	Reset(time.Duration) bool
}

// Config is what a Host works with.
type Config struct {
	Namespace wire.Namespace
	Store     *store.Store
	Catalogs  *catalogs.Shelf
	Index     *directory.Index
	Metrics   *metrics.Set
	Log       zerolog.Logger
	Now       func() time.Time
	AfterFunc func(time.Duration, func()) Timer
	// Alone says that no other process serves the store.
	Alone bool
	// Publish keeps neither argument.
	Publish func(subject string, data []byte)
	// Leased reports whether the buckets are still surely this process's. It may wait a moment to find out.
	Leased func() bool
}

// Host holds buckets. It is safe for concurrent use.
type Host struct {
	Config
	salt      string
	troubles  zerolog.Logger // for what an outage would otherwise repeat for every lobby
	buckets   [wire.Buckets]atomic.Pointer[bucket]
	followers map[*store.Stream]*store.Follower
	loads     chan struct{} // a place for each load that is running

	runnable chan *lobby

	tasks, taskBytes atomic.Int64 // waiting
	running, idle    atomic.Int64 // goroutines

	ctx  context.Context // ends with Close
	stop context.CancelFunc
	work sync.WaitGroup
}

// NewHost returns a host with no buckets. The caller closes it.
func NewHost(ctx context.Context, cfg Config) (*Host, error) {
	h := &Host{
		Config: cfg, salt: rand.Text(), followers: map[*store.Stream]*store.Follower{},
		loads: make(chan struct{}, maxLoads), runnable: make(chan *lobby),
	}
	h.troubles = cfg.Log.Sample(&zerolog.BurstSampler{Burst: 5, Period: time.Second})
	for _, stream := range cfg.Store.Streams() {
		follower, err := stream.Follow(ctx)
		if err != nil {
			return nil, err
		}
		h.followers[stream] = follower
	}
	h.ctx, h.stop = context.WithCancel(context.Background())
	period := 100 * time.Millisecond
	if cfg.Alone {
		period = 500 * time.Millisecond // All that there is to find is an append of its own that timed out.
	}
	for _, follower := range h.followers {
		h.work.Go(func() { follower.Run(h.ctx, period, h.notice) })
	}
	h.work.Go(h.keepCheckpoints)
	return h, nil
}

// Close releases every bucket and ends the host's goroutines.
func (h *Host) Close() {
	h.stop()
	h.Release(AllBuckets())
	close(h.runnable) // With no bucket left, nothing starts a lobby.
	h.work.Wait()
}

// AllBuckets returns the number of every bucket.
func AllBuckets() []int {
	all := make([]int, wire.Buckets)
	for i := range all {
		all[i] = i
	}
	return all
}

// Acquire serves buckets from now on, and recovers their live lobbies in the background.
func (h *Host) Acquire(numbers []int) {
	byStream := map[*store.Stream][]*bucket{}
	for _, number := range numbers {
		b := newBucket(h, number)
		b.stream.Doubt()
		h.buckets[number].Store(b)
		byStream[b.stream] = append(byStream[b.stream], b)
	}
	for stream, buckets := range byStream {
		h.work.Go(func() { h.recover(stream, buckets) })
	}
}

// Release stops serving buckets. Their waiting tasks are redirected, and it returns when the running ones are answered.
func (h *Host) Release(numbers []int) {
	buckets := h.held(numbers)
	for _, b := range buckets {
		h.buckets[b.number].Store(nil)
		b.close()
	}
	for _, b := range buckets {
		b.empty()
	}
}

// Forfeit keeps buckets from answering, even for the tasks that are running, and ends those tasks' waits.
func (h *Host) Forfeit(numbers []int) {
	for _, b := range h.held(numbers) {
		b.forfeit()
		b.close()
	}
}

func (h *Host) held(numbers []int) []*bucket {
	var held []*bucket
	for _, number := range numbers {
		if b := h.buckets[number].Load(); b != nil {
			held = append(held, b)
		}
	}
	return held
}

// Holds reports whether a bucket is served here.
func (h *Host) Holds(number int) bool {
	b := h.buckets[number].Load()
	return b != nil && b.ctx.Err() == nil
}

// Held returns how many buckets are served here.
func (h *Host) Held() int { return len(h.held(AllBuckets())) }

// InMemory returns how many lobbies have an entry.
func (h *Host) InMemory() (n int64) {
	for _, b := range h.held(AllBuckets()) {
		b.mu.Lock()
		n += int64(len(b.lobbies))
		b.mu.Unlock()
	}
	return n
}

// Coverage is a set of buckets.
type Coverage [wire.Buckets / 64]uint64

// Has reports whether a bucket is in the set.
func (c Coverage) Has(number int) bool { return c[number/64]&(1<<(number%64)) != 0 }

// Indexed returns the buckets that are served here, once the index has all of their lobbies.
func (h *Host) Indexed(ctx context.Context) (covered Coverage, err error) {
	for number := range h.buckets {
		b := h.buckets[number].Load()
		if b == nil {
			continue
		}
		if err := b.await(ctx, b.recovered); err != nil {
			return covered, err
		}
		covered[number/64] |= 1 << (number % 64)
	}
	return covered, nil
}

// notice takes word of a record that this process did not see stored.
func (h *Host) notice(id string, at store.Sequence) {
	if b := h.buckets[wire.Bucket(id)].Load(); b != nil && domain.LobbyID(id).Check() == nil {
		b.notice(domain.LobbyID(id), at)
	}
}
