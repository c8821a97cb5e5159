package owner

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/wire"
)

// justClosed is how near to the end of its owner's records a lobby must have closed to be published again.
const justClosed = 2 * time.Second

// survey finds the lobbies of some buckets of one stream that are live or have just closed: those of their
// checkpoints, corrected by the records since. It reads at least as far as the given sequence.
func survey(ctx context.Context, meta *store.KV, stream *store.Stream, buckets []int, through store.Sequence) (map[int]checkpoint, error) {
	found, err := readCheckpoints(ctx, meta, buckets)
	if err != nil {
		return nil, err
	}
	last, err := stream.End(ctx)
	if err != nil {
		return nil, err
	}
	through = max(through, last)
	from := through
	for number, c := range found {
		if c.Position > through { // It is of a log that has since been replaced.
			c = checkpoint{Lobbies: map[domain.LobbyID]lead{}}
			found[number] = c
		}
		from = min(from, c.Position)
	}
	if from == through {
		return found, nil
	}
	tail := tailReader{found: found}
	return found, stream.Scan(ctx, "", from, func(entry store.Entry) bool {
		tail.read(entry)
		return entry.Sequence < through
	})
}

func readCheckpoints(ctx context.Context, meta *store.KV, buckets []int) (map[int]checkpoint, error) {
	read := make([]checkpoint, len(buckets))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(checkpointsAtOnce)
	for i, number := range buckets {
		group.Go(func() (err error) {
			read[i], err = readCheckpoint(ctx, meta, number)
			return err
		})
	}
	err := group.Wait()
	found := make(map[int]checkpoint, len(buckets))
	for i, number := range buckets {
		found[number] = read[i]
	}
	return found, err
}

type tailReader struct {
	found  map[int]checkpoint
	closes []store.Entry // the recent ones, oldest first
}

func (t *tailReader) read(entry store.Entry) {
	c, wanted := t.found[wire.Bucket(entry.Lobby)]
	id := domain.LobbyID(entry.Lobby)
	if !wanted || entry.Sequence <= c.Position || id.Check() != nil {
		return
	}
	for len(t.closes) > 0 && entry.Stored.Sub(t.closes[0].Stored) > justClosed {
		old := t.closes[0]
		if lobbies := t.found[wire.Bucket(old.Lobby)].Lobbies; lobbies[domain.LobbyID(old.Lobby)].First <= old.Sequence {
			delete(lobbies, domain.LobbyID(old.Lobby))
		}
		t.closes = t.closes[1:]
	}
	if known, live := c.Lobbies[id]; live {
		known.Last = entry.Sequence
		c.Lobbies[id] = known
	}
	// Only a first and a last record matter here, and the rest are not worth decoding.
	var record domain.Record
	if !bytes.Contains(entry.Data, []byte(`"lobby_c`)) || record.UnmarshalJSON(entry.Data) != nil {
		return
	}
	if created, ok := record.Created(); ok {
		c.Lobbies[id] = lead{Code: created.Code, First: entry.Sequence, Last: entry.Sequence}
	}
	if record.Closes() {
		t.closes = append(t.closes, store.Entry{Lobby: entry.Lobby, Sequence: entry.Sequence, Stored: entry.Stored})
	}
}

// CheckRetention fails if a live lobby would lose its first records under a shorter retention.
func CheckRetention(ctx context.Context, s *store.Store, retention time.Duration) error {
	for _, stream := range s.Streams() {
		if old := stream.Retention(); old != 0 && retention >= old {
			continue
		}
		var buckets []int
		for _, number := range AllBuckets() {
			if s.StreamOf(number) == stream {
				buckets = append(buckets, number)
			}
		}
		found, err := survey(ctx, s.Meta, stream, buckets, 0)
		if err != nil {
			return err
		}
		for _, number := range buckets {
			for id := range found[number].Lobbies {
				if err := checkLifetime(ctx, stream, id, retention); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func checkLifetime(ctx context.Context, stream *store.Stream, id domain.LobbyID, retention time.Duration) error {
	s := newState(id)
	err := stream.Scan(ctx, string(id), 0, func(entry store.Entry) bool {
		_, _, unreadable := s.fold(entry)
		return unreadable == nil
	})
	view := s.views.Lobby()
	if lifetime := view.ExpiresAt.Sub(view.CreatedAt); err == nil && s.created() && view.ClosedReason == nil && lifetime >= retention {
		return store.Permanent{Err: fmt.Errorf(
			"--retention %s is too short: the live lobby %s may last %s, until %s, and would lose its first records; close it or give a longer retention",
			retention, id, lifetime, view.ExpiresAt.Format(time.RFC3339))}
	}
	return err
}
