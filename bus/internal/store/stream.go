package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go/jetstream"
)

// Stream is one of the log's streams.
type Stream struct {
	store    *Store
	name     string
	replicas *replicas   // nil if there is only one
	waiting  chan *write // nil without group commit

	info atomic.Pointer[jetstream.StreamInfo]
	used atomic.Int64 // the last reading, plus what has been appended since
	full atomic.Bool  // an append found no room, and none has been made since

	ackedMu sync.Mutex
	acked   []Sequence // this process's appends, which the follower skips; nil if there is no follower
}

const (
	usagePeriod = time.Second
	// nearlyFullShare is how full a stream is when it stops taking new lobbies, so that running ones can finish.
	nearlyFullShare = 0.8
)

// Usage returns about how many bytes the stream holds, and its limit, which is 0 if it has none.
func (s *Stream) Usage() (used, limit int64) {
	return s.used.Load(), max(s.info.Load().Config.MaxBytes, 0)
}

// Crowded is the old name of [Stream.NearlyFull].
func (s *Stream) Crowded() bool { return s.NearlyFull() }

// NearlyFull reports whether new lobbies are to be refused.
func (s *Stream) NearlyFull() bool {
	used, limit := s.Usage()
	return limit > 0 && float64(used) >= nearlyFullShare*float64(limit)
}

// Retention returns how long the stream keeps a record.
func (s *Stream) Retention() time.Duration { return s.info.Load().Config.MaxAge }

// Count returns about how many records and marks the stream holds.
func (s *Stream) Count() uint64 { return s.info.Load().State.Msgs }

// Last returns the newest sequence that the stream's leader has. Just after an election it may be out of date.
func (s *Stream) Last(ctx context.Context) (Sequence, error) {
	info, err := s.refresh(ctx)
	if err != nil {
		return 0, err
	}
	return Sequence(info.State.LastSeq), nil
}

// End returns the newest sequence, and misses no append that has been acknowledged. On a cluster it writes a mark.
func (s *Stream) End(ctx context.Context) (Sequence, error) {
	if s.replicas != nil {
		s.replicas.doubt()
		end, err := s.replicas.confirm(ctx)
		if !errors.Is(err, ErrFull) {
			return end, err
		}
	}
	return s.Last(ctx)
}

// Doubt says that another process may have written to the stream, so that the next read finds its end again.
func (s *Stream) Doubt() { s.replicas.doubt() }

// Purge removes every record.
func (s *Stream) Purge(ctx context.Context) error {
	handle, err := s.store.js.Stream(ctx, s.name)
	if err == nil {
		err = handle.Purge(ctx)
	}
	return explain("emptying "+s.name, err)
}

func (s *Stream) refresh(ctx context.Context) (*jetstream.StreamInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	handle, err := s.store.js.Stream(ctx, s.name)
	if err != nil {
		return nil, fmt.Errorf("reading the state of the stream %s: %w", s.name, err)
	}
	info := handle.CachedInfo()
	if info.Config.Replicas > 1 && (info.Cluster == nil || info.Cluster.Leader == "") {
		return nil, fmt.Errorf("the stream %s has no leader", s.name)
	}
	old := s.info.Swap(info)
	s.used.Store(int64(info.State.Bytes))
	if old != nil && (info.State.Bytes < old.State.Bytes || info.Config.MaxBytes != old.Config.MaxBytes) {
		s.full.Store(false)
	}
	return info, nil
}

func (s *Stream) watchUsage(ctx context.Context) {
	for Pause(ctx, usagePeriod) {
		_, _ = s.refresh(ctx) // The last reading stands until the stream answers again.
	}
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
