package recovery

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/muster/muster/bus/internal/checkpoint"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/wire"
)

// justClosed is how near to the end of its owner's records a lobby must have closed to be published again.
const justClosed = 2 * time.Second

// Survey finds the lobbies of some buckets of one stream that are live or have just closed: those of their
// checkpoints, corrected by the records since. It reads at least as far as the given sequence.
func Survey(ctx context.Context, meta *store.KV, stream *store.Stream, buckets []int, through store.Sequence) (map[int]checkpoint.Checkpoint, error) {
	found, err := checkpoint.Read(ctx, meta, buckets)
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
		if c.Position > through { // The checkpoint is of a log that has since been replaced.
			c = checkpoint.Empty()
			found[number] = c
		}
		maps.DeleteFunc(c.Lobbies, func(id domain.LobbyID, _ checkpoint.Summary) bool {
			return id.Check() != nil || wire.Bucket(string(id)) != number
		})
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

// tailReader brings checkpoints up to date with the records that follow them.
type tailReader struct {
	found  map[int]checkpoint.Checkpoint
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
		c.Lobbies[id] = checkpoint.Summary{Code: created.Code, First: entry.Sequence, Last: entry.Sequence}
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
		buckets := slices.DeleteFunc(wire.AllBuckets(), func(number int) bool { return s.StreamOf(number) != stream })
		found, err := Survey(ctx, s.Meta, stream, buckets, 0)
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
	s, err := Load(ctx, stream, id, nil)
	if errors.Is(err, ErrUnreadable) {
		err = nil // The records before the unreadable one still say how long the lobby may last.
	}
	view := s.Views.Lobby()
	if lifetime := view.ExpiresAt.Sub(view.CreatedAt); err == nil && s.Created() && view.ClosedReason == nil && lifetime >= retention {
		return store.Permanent{Err: fmt.Errorf(
			"--retention %s is too short: the live lobby %s may last %s, until %s, and would lose its first records; close it or give a longer retention",
			retention, id, lifetime, view.ExpiresAt.Format(time.RFC3339))}
	}
	return err
}
