package engine

import (
	"context"
	"time"

	"github.com/muster/muster/bus/internal/checkpoint"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/internal/protocol"
)

// A bucket's next owner reads the stream from the bucket's checkpoint on. Timers, creates and joins by code wait for that.
const (
	// checkpointPeriod is how often a checkpoint is saved if its bucket has changed.
	checkpointPeriod = 10 * time.Second
	// lagPeriod is how often a worker of a cluster looks for checkpoints that the stream has left far behind.
	lagPeriod = 2 * time.Second
)

// staleness says how far a bucket's saved checkpoint is out of date.
type staleness struct {
	changed    bool // aggregates have come or gone
	lag        int  // the records that the stream has had since
	neighbours int  // about how many aggregates the stream's buckets have in all
}

func (s staleness) slowsRestart() bool  { return s.changed || s.lag >= 20_000 }
func (s staleness) slowsHandover() bool { return s.changed || s.lag >= 200 }

// slowsTakeover allows a longer lag where there are more aggregates, since their checkpoints cost more to save.
func (s staleness) slowsTakeover() bool { return s.lag >= 1000+s.neighbours }

// Prepare saves the checkpoints of buckets that are about to be handed over.
func (e *Engine) Prepare(ctx context.Context, numbers []int) {
	e.saveCheckpoints(ctx, numbers, staleness.slowsHandover)
}

func (e *Engine) keepCheckpoints() {
	for waited := lagPeriod; store.Pause(e.ctx, lagPeriod); waited += lagPeriod {
		if waited%checkpointPeriod == 0 {
			e.saveCheckpoints(e.ctx, protocol.AllBuckets(), staleness.slowsRestart)
		}
		if !e.Alone {
			e.saveCheckpoints(e.ctx, protocol.AllBuckets(), staleness.slowsTakeover)
		}
	}
}

func (e *Engine) bucketsPerStream() int { return protocol.Buckets / len(e.followers) }

func (e *Engine) saveCheckpoints(ctx context.Context, numbers []int, due func(staleness) bool) {
	err := checkpoint.Save(ctx, e.Store.Meta, numbers, func(number int) (*checkpoint.Checkpoint, func()) {
		if b := e.buckets[number].Load(); b != nil {
			return b.takeCheckpoint(due)
		}
		return nil, nil
	})
	if err != nil && e.ctx.Err() == nil {
		e.sampledLog.Warn().Err(err).Msg("cannot save a checkpoint, so the next start will take longer")
	}
}

// takeCheckpoint returns nil if the saved one will do. Otherwise the caller calls saved once it has stored this one.
func (b *bucket) takeCheckpoint(due func(staleness) bool) (taken *checkpoint.Checkpoint, saved func()) {
	// The position is read first. Every aggregate with a record up to it has a cell by then, or needs none.
	position := b.follower.Position()
	b.mu.Lock()
	defer b.mu.Unlock()
	age := staleness{changed: b.changes != b.savedChanges, lag: int(position) - int(b.position), neighbours: len(b.cells) * b.engine.bucketsPerStream()}
	if b.closed || !isDone(b.surveyed) || !due(age) {
		return nil, nil
	}
	taken = &checkpoint.Checkpoint{Position: position, Aggregates: make(map[string]checkpoint.Summary, len(b.cells))}
	for key, c := range b.cells {
		summary := c.known
		if !c.running && c.state != nil { // A cell at rest has taken in every record that the follower has passed.
			summary.Last, summary.AtLeast = c.state.last, 0
		}
		if summary.Unanswered = c.outbox.oldest(); summary.Unanswered != 0 || !c.kind.OnDemand {
			taken.Aggregates[string(key)] = summary
		}
	}
	changes := b.changes
	return taken, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.savedChanges, b.position = changes, position
	}
}
