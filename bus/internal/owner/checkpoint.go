package owner

import (
	"context"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
)

const (
	checkpointPeriod = 10 * time.Second
	// checkpointLag is how far the stream may run past a bucket that has not changed, before it is saved again.
	checkpointLag = 20_000
	// handoverLag is the same at a handover, when each create waits for the next owner to read that far.
	handoverLag = 200
	// checkpointsAtOnce bounds the reads and writes of checkpoints that are in flight.
	checkpointsAtOnce = 16
)

// checkpoint names every lobby of a bucket that was live at a position of its stream. It is a cache: without
// one, recovery reads the stream from its beginning.
type checkpoint struct {
	Position store.Sequence          `json:"position"`
	Lobbies  map[domain.LobbyID]lead `json:"lobbies"`
}

// lead is what recovery knows of a lobby before it is loaded.
type lead struct {
	Code  string         `json:"code,omitzero"`
	First store.Sequence `json:"first,omitzero"`
	// Last is the sequence of its last record, or 0 if that is not certain.
	Last store.Sequence `json:"last,omitzero"`
}

func checkpointKey(bucket int) string { return "checkpoint." + strconv.Itoa(bucket) }

func readCheckpoint(ctx context.Context, meta *store.KV, bucket int) (checkpoint, error) {
	var c checkpoint
	data, _, err := meta.Peek(ctx, checkpointKey(bucket))
	if data == nil || json.Unmarshal(data, &c) != nil || c.Lobbies == nil {
		c = checkpoint{Lobbies: map[domain.LobbyID]lead{}}
	}
	return c, err
}

func (h *Host) keepCheckpoints() {
	for store.Pause(h.ctx, checkpointPeriod) {
		h.saveAll(h.ctx, AllBuckets(), checkpointLag)
	}
}

// Prepare saves the checkpoints of those buckets that need it.
func (h *Host) Prepare(ctx context.Context, numbers []int) { h.saveAll(ctx, numbers, handoverLag) }

func (h *Host) saveAll(ctx context.Context, numbers []int, lag store.Sequence) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(checkpointsAtOnce)
	for _, b := range h.held(numbers) {
		group.Go(func() error { return b.save(ctx, lag) })
	}
	if err := group.Wait(); err != nil && h.ctx.Err() == nil {
		h.troubles.Warn().Err(err).Msg("cannot save a checkpoint, so the next start will take longer")
	}
}

func (b *bucket) save(ctx context.Context, lag store.Sequence) error {
	// The position is read first. Every lobby with a record up to it has an entry by then, or has closed.
	c := checkpoint{Position: b.host.followers[b.stream].Position()}
	b.mu.Lock()
	if b.closed || !isDone(b.surveyed) || !b.unsaved && c.Position < b.position+lag {
		b.mu.Unlock()
		return nil
	}
	c.Lobbies = make(map[domain.LobbyID]lead, len(b.lobbies))
	for id, l := range b.lobbies {
		known := lead{Code: l.code, First: l.first}
		if !l.running && l.state != nil { // At rest, it has taken in every record that the follower has passed.
			known.Last = l.state.last
		}
		c.Lobbies[id] = known
	}
	b.unsaved, b.position = false, c.Position
	b.mu.Unlock()

	err := b.host.Store.Meta.Put(ctx, checkpointKey(b.number), jsonout.Value(nil, c))
	if err != nil {
		b.mu.Lock()
		b.unsaved = true
		b.mu.Unlock()
	}
	return err
}
