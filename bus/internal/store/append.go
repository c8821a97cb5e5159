package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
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
	secretHeader  = "Muster-Secret"
	// storedOverhead is about what the engine adds to a record: its own framing, the subject and the headers.
	storedOverhead = 150
)

// Append stores a lobby's next record, if its last record is still at the expected sequence. That check is the
// fence, which alone keeps the log whole. When ctx ends, Append stops waiting, but the record may still be stored.
func (s *Stream) Append(ctx context.Context, entry Entry, expected Sequence) (Sequence, error) {
	msg := s.message(entry)
	msg.Header[jetstream.ExpectedLastSubjSeqHeader] = []string{strconv.FormatUint(uint64(expected), 10)}
	var at Sequence
	var err error
	if s.waiting == nil {
		at, err = s.appendAlone(ctx, msg)
	} else {
		at, err = s.appendInGroup(ctx, msg)
	}
	err = explain("appending to "+s.name, err)
	if errors.Is(err, ErrFull) {
		s.full.Store(true)
		return 0, err
	}
	if err != nil {
		s.Doubt() // The caller reads the lobby again, to find a record that this process has not seen.
		return 0, err
	}
	s.replicas.saw(at)
	s.used.Add(int64(len(entry.Data)) + storedOverhead)
	s.full.CompareAndSwap(true, false)
	s.noteOwn(at)
	return at, nil
}

func (s *Stream) message(entry Entry) *nats.Msg {
	msg := &nats.Msg{Subject: s.store.namespace.Log(entry.Lobby), Data: entry.Data, Header: nats.Header{}}
	if entry.Secret != "" {
		msg.Header[secretHeader] = []string{entry.Secret}
	}
	return msg
}

func (s *Stream) appendAlone(ctx context.Context, msg *nats.Msg) (Sequence, error) {
	ctx, cancel := context.WithTimeout(ctx, appendTimeout)
	defer cancel()
	return acknowledged(s.store.nc.RequestMsgWithContext(ctx, msg))
}

// acknowledged reads the outcome of a publish.
func acknowledged(reply *nats.Msg, err error) (Sequence, error) {
	if err != nil {
		return 0, err
	}
	var ack struct {
		Sequence Sequence            `json:"seq"`
		Error    *jetstream.APIError `json:"error"`
	}
	switch err := decodeReply(reply.Data, &ack); {
	case err != nil:
		return 0, err
	case ack.Error != nil:
		return 0, ack.Error
	case ack.Sequence == 0:
		return 0, errors.New("the acknowledgement has no sequence")
	}
	return ack.Sequence, nil
}

// Import stores entries in order with no fence, for a store that nothing else is writing to.
func (s *Store) Import(ctx context.Context, entries []Entry) error {
	acks := make([]jetstream.PubAckFuture, len(entries))
	for i, entry := range entries {
		ack, err := s.js.PublishMsgAsync(s.streams[0].message(entry), jetstream.WithRetryAttempts(0))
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
