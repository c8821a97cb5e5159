// Package store keeps a namespace's data in JetStream: the lobbies' log, and the key-value stores beside it.
package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/internal/wire"
)

// Sequence is a message's position in its stream. It is not a revision.
type Sequence uint64

// requestTimeout bounds each request to JetStream. It is shorter than an election, so that a request which
// was sent to a dead leader is given up and sent again.
const requestTimeout = 2 * time.Second

// Config says how to open a store.
type Config struct {
	Namespace wire.Namespace
	// Replicas, if 0, is what the store has or, for a new one, three on a cluster.
	Replicas int
	// Retention is how long a new store keeps records. [Store.SetLimits] changes it for an existing one.
	Retention time.Duration
	// Synced says that the server fsyncs each write, so that group commit pays.
	Synced bool
	// MustExist refuses to create a store.
	MustExist bool
}

// Store is an open store. It is safe for concurrent use.
type Store struct {
	Meta   *KV // the format, checkpoints and catalogs
	Leases *KV // the owner of each bucket
	Claims *KV // keys that expire within a day

	namespace wire.Namespace
	nc        *nats.Conn
	js        jetstream.JetStream
	streams   []*Stream
	stop      context.CancelFunc
	running   sync.WaitGroup
}

// Streams returns the streams that the log is spread over.
func (s *Store) Streams() []*Stream { return s.streams }

// StreamOf returns the stream that holds a bucket's lobbies.
func (s *Store) StreamOf(bucket int) *Stream { return s.streams[bucket%len(s.streams)] }

// Close ends the store's goroutines. No append may be running.
func (s *Store) Close() {
	s.stop()
	s.running.Wait()
}

// Check returns nil if every stream has a leader and room.
func (s *Store) Check(ctx context.Context) error {
	for _, stream := range s.streams {
		if _, err := stream.Last(ctx); err != nil {
			return err
		}
		if stream.full.Load() {
			return ErrFull
		}
	}
	return nil
}

// SetLimits gives every stream this retention and its share of maxBytes, which is 0 for no limit.
func (s *Store) SetLimits(ctx context.Context, retention time.Duration, maxBytes int64) error {
	share := int64(-1)
	if maxBytes > 0 {
		share = max(maxBytes/int64(len(s.streams)), 1)
	}
	for _, stream := range s.streams {
		info, err := stream.refresh(ctx)
		if err != nil {
			return err
		}
		config := info.Config
		if config.MaxAge == retention && config.MaxBytes == share {
			continue
		}
		if share > 0 && share < int64(info.State.Bytes) {
			return Permanent{fmt.Errorf("--max-store is %d bytes, but the log already needs %d: a lower limit would discard records",
				maxBytes, int64(info.State.Bytes)*int64(len(s.streams)))}
		}
		config.MaxAge, config.MaxBytes = retention, share
		if _, err := s.js.UpdateStream(ctx, config); err != nil {
			return classify(fmt.Errorf("setting the log's limits: %w", err))
		}
		if _, err := stream.refresh(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Permanent marks an error that will not pass, however long the caller waits for the cluster.
type Permanent struct{ Err error }

func (p Permanent) Error() string { return p.Err.Error() }
func (p Permanent) Unwrap() error { return p.Err }

// JetStream's error codes.
const (
	codeAccountFull      jetstream.ErrorCode = 10002
	codeServerFull       jetstream.ErrorCode = 10023
	codeNoMessage        jetstream.ErrorCode = 10037
	codeNoAccount        jetstream.ErrorCode = 10039
	codeNoStorage        jetstream.ErrorCode = 10047
	codeBadConfig        jetstream.ErrorCode = 10052
	codeSubjectsOverlap  jetstream.ErrorCode = 10065
	codeWrongSequence    jetstream.ErrorCode = 10071
	codeNoReplicas       jetstream.ErrorCode = 10074
	codeNoJetStream      jetstream.ErrorCode = 10076
	codeStoreFailed      jetstream.ErrorCode = 10077
	codeSequenceInFlight jetstream.ErrorCode = 10164
)

func codeOf(err error) jetstream.ErrorCode {
	if api, ok := errors.AsType[*jetstream.APIError](err); ok {
		return api.ErrorCode
	}
	return 0
}

func classify(err error) error {
	switch codeOf(err) {
	case codeAccountFull, codeNoAccount, codeNoStorage, codeBadConfig, codeSubjectsOverlap, codeNoReplicas, codeNoJetStream:
		return Permanent{err}
	}
	return err
}
