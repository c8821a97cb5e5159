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

// After either of these nothing was stored. After any other error the outcome is unknown.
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

// Append stores a lobby's next record, if the lobby's last is still at the expected sequence. That check is the
// only fence: nothing else has to be right for the log to stay whole. ctx ends the wait, not the write.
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
	if err = explain("appending to "+s.name, err); err != nil {
		if errors.Is(err, ErrFull) {
			s.full.Store(true)
		} else {
			s.Doubt() // The lobby is about to be read again, for a record that this process has not seen.
		}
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
		var err error
		if acks[i], err = s.js.PublishMsgAsync(s.streams[0].message(entry), jetstream.WithRetryAttempts(0)); err != nil {
			return explain("storing a record", err)
		}
	}
	for _, ack := range acks {
		if _, err := await(ack); err != nil {
			return explain("storing a record", err)
		}
	}
	return ctx.Err()
}

func await(future jetstream.PubAckFuture) (Sequence, error) {
	select {
	case ack := <-future.Ok():
		return Sequence(ack.Sequence), nil
	case err := <-future.Err():
		return 0, err
	}
}

// explain turns JetStream's verdicts on a write into ours.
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
