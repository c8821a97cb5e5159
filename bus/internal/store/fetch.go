package store

import (
	"context"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/internal/jsonout"
)

// fetchesAtOnce bounds the reads that are in flight, each of whose answers may be a whole message.
const fetchesAtOnce = 32

// ScanKnown is a [Stream.Scan] of one whole lobby, for a caller who knows the sequences of its first records. To find
// them itself, NATS would go through all the records of other lobbies that lie between them.
func (s *Stream) ScanKnown(ctx context.Context, lobby string, known []Sequence, visit func(Entry) bool) error {
	var after Sequence
	for wanted := range slices.Chunk(known, fetchesAtOnce) {
		entries := s.fetch(ctx, lobby, wanted)
		for _, entry := range entries {
			if after = entry.Sequence; !visit(entry) {
				return s.store.lossSeen()
			}
		}
		if entries == nil { // The scan finds out why.
			break
		}
	}
	return s.Scan(ctx, lobby, after, visit)
}

// fetch returns a lobby's entries at some sequences, from any replica. It returns none unless it gets them all.
func (s *Stream) fetch(ctx context.Context, lobby string, wanted []Sequence) []Entry {
	ctx, cancel := context.WithTimeout(ctx, firstAttempt)
	defer cancel()
	nc, answers := s.store.nc, make(chan *nats.Msg, len(wanted))
	sub, err := nc.ChanSubscribe(nc.NewInbox(), answers)
	if err != nil {
		return nil
	}
	defer sub.Unsubscribe() //nolint:errcheck // It fails only if the connection is closed.
	for _, at := range wanted {
		if nc.PublishRequest(jetstream.DefaultAPIPrefix+"DIRECT.GET."+s.name, sub.Subject, jsonout.Value(nil, messageQuery{From: at})) != nil {
			return nil
		}
	}
	entries := make([]Entry, len(wanted))
	for range wanted {
		select {
		case msg := <-answers:
			stored := storedIn(msg)
			entry := newEntry(stored.Subject, Sequence(stored.Sequence), stored.Time, msg.Header, s.store.masked(msg.Data))
			i, found := slices.BinarySearch(wanted, entry.Sequence)
			if !found || entry.Key != lobby {
				return nil
			}
			entries[i] = entry
		case <-ctx.Done():
			return nil
		}
	}
	return entries
}
