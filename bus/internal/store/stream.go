package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
)

// Stream is one of the log's streams.
type Stream struct {
	writer
	store      *Store
	name       string
	padSubject string
	replicas   *replicas // nil if there is only one

	reading   atomic.Pointer[reading]
	appended  atomic.Int64              // the bytes that this process has stored
	refusedAt atomic.Pointer[time.Time] // when NATS last had no room for an append; nil if it has had room since
	growing   sync.Mutex

	kept     atomic.Uint64 // the newest sequence that must not be lost
	reported atomic.Uint64 // the size of the engine's last report of lost data that has been dealt with
}

// Retention returns how long the stream keeps a record.
func (s *Stream) Retention() time.Duration { return s.reading.Load().Config.MaxAge }

// Count returns about how many records and marks the stream holds.
func (s *Stream) Count() uint64 { return s.reading.Load().State.Msgs }

// Last returns the newest sequence that the stream's leader has. Just after an election it may be out of date.
func (s *Stream) Last(ctx context.Context) (Sequence, error) {
	_, last, err := s.Span(ctx)
	return last, err
}

// Span returns the stream's first and last sequence, as its leader has them.
func (s *Stream) Span(ctx context.Context) (first, last Sequence, err error) {
	info, err := s.refresh(ctx)
	if err != nil {
		return 0, 0, err
	}
	return Sequence(info.State.FirstSeq), Sequence(info.State.LastSeq), nil
}

// End returns the newest sequence, and misses no append that has been acknowledged. On a cluster it writes a mark.
func (s *Stream) End(ctx context.Context) (Sequence, error) {
	if s.replicas != nil {
		s.replicas.invalidate()
		end, err := s.replicas.confirm(ctx)
		if !errors.Is(err, ErrFull) {
			return end, err
		}
	}
	return s.Last(ctx)
}

// InvalidateEnd says that another process may have written to the stream, so that the next read finds its end again.
func (s *Stream) InvalidateEnd() { s.replicas.invalidate() }

// Purge removes every record.
func (s *Stream) Purge(ctx context.Context) error { return s.store.purge(ctx, s.name, 0) }

// purge removes a stream's messages before a sequence or, with 0, all of them.
func (s *Store) purge(ctx context.Context, stream string, before Sequence) error {
	_, err := ask[struct{}](ctx, s, "STREAM.PURGE."+stream, messageQuery{From: before})
	return explain("emptying "+stream, err)
}

// Pause waits, in real time, and reports whether ctx is still going.
func Pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return false
	case <-timer.C:
		return true
	}
}

func decodeReply(data []byte, reply any) error {
	if err := json.Unmarshal(data, reply); err != nil {
		return fmt.Errorf("reading JetStream's reply: %w", err)
	}
	return nil
}
