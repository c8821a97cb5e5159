// Package checkpoint saves and reads each bucket's list of live aggregates, so that recovery need not read the whole log.
package checkpoint

import (
	"context"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/internal/jsonout"
)

// atOnce bounds the reads or writes of checkpoints that are in flight.
const atOnce = 16

// Checkpoint names every aggregate of a bucket that was live at a position of its stream. It is a cache: without
// one, recovery reads the stream from its beginning.
type Checkpoint struct {
	Position   store.Sequence     `json:"position"`
	Aggregates map[string]Summary `json:"lobbies"` // by key
}

// Summary is what recovery knows of an aggregate before it is loaded: its alias, and where its records lie.
type Summary struct {
	Alias string         `json:"code,omitzero"`
	First store.Sequence `json:"first,omitzero"`
	// Stored is when the first record was stored, in Unix seconds, or 0 if that is not known.
	Stored int64 `json:"stored,omitzero"`
	// Last is the sequence of the aggregate's last record, or 0 if that is not certain.
	Last store.Sequence `json:"last,omitzero"`
	// AtLeast takes the place of an uncertain Last. It is the sequence of the latest record that is known.
	AtLeast store.Sequence `json:"at_least,omitzero"`
	// Unanswered is a sequence before which all of its follow-ups are answered, or 0 if it has none to send.
	Unanswered store.Sequence `json:"unanswered,omitzero"`
}

// Reaches returns the sequence of the latest record that the aggregate is known to have.
func (s Summary) Reaches() store.Sequence { return max(s.Last, s.AtLeast) }

// Uncertain returns the summary of an aggregate that may have records after its Last.
func (s Summary) Uncertain() Summary {
	s.Last, s.AtLeast = 0, s.Reaches()
	return s
}

// Empty returns the checkpoint of a bucket that has none.
func Empty() Checkpoint { return Checkpoint{Aggregates: map[string]Summary{}} }

func key(bucket int) string { return "checkpoint." + strconv.Itoa(bucket) }

// Read returns the checkpoints of some buckets. One that is missing or unreadable is [Empty].
func Read(ctx context.Context, meta *store.KV, buckets []int) (map[int]Checkpoint, error) {
	var mu sync.Mutex
	found := make(map[int]Checkpoint, len(buckets))
	err := forEach(ctx, buckets, func(ctx context.Context, bucket int) error {
		var c Checkpoint
		data, _, err := meta.Peek(ctx, key(bucket))
		if data == nil || json.Unmarshal(data, &c) != nil || c.Aggregates == nil {
			c = Empty()
		}
		mu.Lock()
		defer mu.Unlock()
		found[bucket] = c
		return err
	})
	return found, err
}

// Save stores the checkpoint that take gives for each bucket, unless that is nil. It calls saved for each that it stored.
func Save(ctx context.Context, meta *store.KV, buckets []int, take func(bucket int) (c *Checkpoint, saved func())) error {
	return forEach(ctx, buckets, func(ctx context.Context, bucket int) error {
		c, saved := take(bucket)
		if c == nil {
			return nil
		}
		if err := meta.Put(ctx, key(bucket), jsonout.Value(nil, c)); err != nil {
			return err
		}
		saved()
		return nil
	})
}

func forEach(ctx context.Context, buckets []int, do func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, bucket := range buckets {
		group.Go(func() error { return do(ctx, bucket) })
	}
	return group.Wait()
}
