package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A write that fails with one of these errors stored nothing. After any other error the outcome is unknown.
var (
	ErrConflict = errors.New("someone else wrote first")
	ErrFull     = errors.New("the store is full")
)

const (
	// appendTimeout is needed because a stream with a failed disk or a dead leader does not answer at all.
	appendTimeout = 3 * time.Second
	// storedOverhead is about what a record takes beside its subject and body: the engine's framing, and headers.
	storedOverhead = 170
	// maxGrowths bounds how often a stream grows for one closing record, while others take the room first.
	maxGrowths = 8
)

// Append stores a lobby's next record, if its last record is still at the expected sequence. That check is the
// fence, which alone keeps the log whole. When ctx ends, Append stops waiting, but the record may still be stored.
func (s *Stream) Append(ctx context.Context, entry Entry, expected Sequence) (Sequence, error) {
	if !entry.Closing {
		if err := s.checkRoom(ctx); err != nil {
			return 0, err
		}
	}
	for growths := 0; ; growths++ {
		size := s.reading.Load().Config.MaxBytes
		at, err := s.send(ctx, entry, expected)
		if !errors.Is(err, ErrFull) {
			return at, err
		}
		if !entry.Closing || growths == maxGrowths || s.grow(ctx, size) != nil {
			s.refusedAt.Store(new(time.Now()))
			return 0, err
		}
	}
}

func (s *Stream) send(ctx context.Context, entry Entry, expected Sequence) (at Sequence, err error) {
	msg := fenced{subject: s.store.namespace.Log(entry.Key), data: entry.Data, secret: entry.Secret, followUps: entry.FollowUps, expected: expected}
	size, kept := int64(len(msg.subject)+len(msg.data)+len(msg.secret)+len(msg.followUps)+storedOverhead), Sequence(s.kept.Load())
	err = s.store.lossSeen()
	switch {
	case err != nil:
	case !s.store.nc.IsConnected(): // The connection may be one that would keep the record, and send it minutes later.
		err = nats.ErrConnectionReconnecting
	default:
		at, err = s.write(ctx, msg)
	}
	err = explain("appending to "+s.name, err)
	if err == nil && at <= kept {
		s.halt(ctx, at-1, kept)
		err = s.store.lossSeen()
	}
	if err != nil {
		if !errors.Is(err, ErrFull) {
			s.InvalidateEnd() // The caller reads the lobby again, to find a record that this process has not seen.
		}
		return 0, err
	}
	s.noteStored(ctx, at, size)
	return at, nil
}

func (s *Stream) noteStored(ctx context.Context, at Sequence, size int64) {
	if s.store.cfg.Synced {
		s.keep(at)
	}
	s.replicas.saw(at)
	if s.refusedAt.Load() != nil {
		s.refusedAt.Store(nil)
	}
	wasFull := s.Full()
	s.appended.Add(size)
	if !wasFull && s.Full() { // The size is an estimate, and a refusal should not rest on one.
		_, _ = s.refresh(ctx)
	}
}

// Import stores entries in order with no fence, for a store that nothing else is writing to.
func (s *Store) Import(ctx context.Context, entries []Entry) error {
	msgs := make([]*nats.Msg, len(entries))
	for i, entry := range entries {
		msgs[i] = &nats.Msg{Subject: s.namespace.Log(entry.Key), Data: entry.Data, Header: nats.Header{}}
		setHeader(msgs[i].Header, secretHeader, entry.Secret)
		setHeader(msgs[i].Header, followUpsHeader, entry.FollowUps)
	}
	return s.publishAll(ctx, msgs)
}

// publishAll stores messages in order, and waits for all of their acknowledgements together.
func (s *Store) publishAll(ctx context.Context, msgs []*nats.Msg) error {
	acks := make([]jetstream.PubAckFuture, len(msgs))
	for i, msg := range msgs {
		ack, err := s.js.PublishMsgAsync(msg, jetstream.WithRetryAttempts(0))
		if err != nil {
			return explain("storing a record", err)
		}
		acks[i] = ack
	}
	for _, ack := range acks {
		select {
		case <-ack.Ok():
		case err := <-ack.Err():
			return explain("storing a record", err)
		}
	}
	return ctx.Err()
}

// explain turns JetStream's refusal of a write into [ErrConflict] or [ErrFull], and wraps any other error.
func explain(doing string, err error) error {
	switch code := codeOf(err); {
	case err == nil:
		return nil
	case code == codeWrongSequence, code == codeSequenceInFlight:
		return ErrConflict
	case code == codeAccountFull, code == codeServerFull, code == codeStoreFailed && strings.Contains(err.Error(), "maximum bytes"):
		return ErrFull
	}
	return fmt.Errorf("%s: %w", doing, err)
}
