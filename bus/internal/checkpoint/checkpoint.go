// Package checkpoint saves and reads each bucket's list of live lobbies, so that recovery need not read the whole log.
package checkpoint

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
)

const (
	// Period is how often an owner saves the checkpoints that need it.
	Period = 10 * time.Second
	// atOnce bounds the reads or writes of checkpoints that are in flight.
	atOnce = 16
)

// Checkpoint names every lobby of a bucket that was live at a position of its stream. It is a cache: without
// one, recovery reads the stream from its beginning.
type Checkpoint struct {
	Position store.Sequence             `json:"position"`
	Lobbies  map[domain.LobbyID]Summary `json:"lobbies"`
}

// Summary is what recovery knows of a lobby before it is loaded: its join code, and where its records lie.
type Summary struct {
	Code  string         `json:"code,omitzero"`
	First store.Sequence `json:"first,omitzero"`
	// Stored is when the first record was stored, in Unix seconds, or 0 if that is not known.
	Stored int64 `json:"stored,omitzero"`
	// Last is the sequence of the lobby's last record, or 0 if that is not certain.
	Last store.Sequence `json:"last,omitzero"`
	// AtLeast takes the place of an uncertain Last. It is the sequence of the latest record that is known.
	AtLeast store.Sequence `json:"at_least,omitzero"`
}

// Reaches returns the sequence of the latest record that the lobby is known to have.
func (s Summary) Reaches() store.Sequence { return max(s.Last, s.AtLeast) }

// Doubted returns the summary of a lobby that may have records after its Last.
func (s Summary) Doubted() Summary {
	s.Last, s.AtLeast = 0, s.Reaches()
	return s
}

// Empty returns the checkpoint of a bucket that has none.
func Empty() Checkpoint { return Checkpoint{Lobbies: map[domain.LobbyID]Summary{}} }

func key(bucket int) string { return "checkpoint." + strconv.Itoa(bucket) }

// Read returns the checkpoints of some buckets. One that is missing or unreadable is [Empty].
func Read(ctx context.Context, meta *store.KV, buckets []int) (map[int]Checkpoint, error) {
	var mu sync.Mutex
	found := make(map[int]Checkpoint, len(buckets))
	err := forEach(ctx, buckets, func(ctx context.Context, bucket int) error {
		var c Checkpoint
		data, _, err := meta.Peek(ctx, key(bucket))
		if data == nil || json.Unmarshal(data, &c) != nil || c.Lobbies == nil {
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
