package store

import (
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

// Group commit. A server with one replica fsyncs once for each message, but only a few times for an atomic batch.
// So the records that arrive during one write are stored together in the next. A single record never waits.
const (
	// minBatch is about where a batch's fixed cost equals that of syncing each record.
	minBatch = 16
	// ampleBatch is about where a batch's fixed cost no longer matters.
	ampleBatch    = 192
	longestGather = 4 * time.Millisecond
	maxBatch      = 1000 // the engine's limit
	maxBatchBytes = 4 << 20
	batchIDBytes  = 12 // The id is stored with each record.
)

type write struct {
	msg  fenced
	at   Sequence
	err  error
	done chan struct{}
}

func (w *write) finish(at Sequence, err error) {
	w.at, w.err = at, err
	close(w.done)
}

func (s *Stream) appendInGroup(ctx context.Context, msg fenced) (Sequence, error) {
	w := &write{msg: msg, done: make(chan struct{})}
	select {
	case s.waiting <- w:
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	select {
	case <-w.done:
		return w.at, w.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s *Stream) commitGroups(ctx context.Context) {
	var group []*write
	var patience time.Duration
	for expected := 0; ; {
		select {
		case <-ctx.Done():
			return
		case first := <-s.waiting:
			group = append(group[:0], first)
		}
		group = s.gather(group, expected, patience)
		began := time.Now()
		s.commit(group)
		// Senders that were answered together come back together.
		expected, patience = len(group)+len(s.waiting), time.Since(began)
		clear(group)
	}
}

// gather adds the waiting writes to a group. If the last group was large enough for a batch, gather waits a moment
// for about as many, because two half batches take nearly twice as long as a whole one.
func (s *Stream) gather(group []*write, expected int, patience time.Duration) []*write {
	var timeUp <-chan time.Time
	expected = min(expected*9/10, ampleBatch)
	if expected >= minBatch {
		timeUp = time.After(min(patience, longestGather))
	}
	for size := 0; len(group) < maxBatch && size < maxBatchBytes; {
		if len(s.waiting) == 0 && (timeUp == nil || len(group) >= expected) {
			break
		}
		select {
		case next := <-s.waiting:
			group, size = append(group, next), size+len(next.msg.data)
		case <-timeUp:
			timeUp = nil
		}
	}
	return group
}

// commit gives each write its own result. One stale expectation refuses a whole batch, so a refused batch is
// halved until the write at fault stands alone.
func (s *Stream) commit(group []*write) {
	if len(group) < minBatch {
		s.commitEach(group)
		return
	}
	last, err := s.commitBatch(group)
	if _, refused := errors.AsType[*jetstream.APIError](err); refused {
		s.commit(group[:len(group)/2])
		s.commit(group[len(group)/2:])
		return
	}
	for i, w := range group {
		w.finish(last-Sequence(len(group)-1-i), err)
	}
}

// commitBatch returns the sequence of the batch's last record. It sends every record in one envelope, where the
// library's PublishMsgBatch would copy the headers of each.
func (s *Stream) commitBatch(group []*write) (Sequence, error) {
	envelope, number := newEnvelope(), []string{""}
	envelope.Header[jetstreamext.BatchIDHeader], envelope.Header[jetstreamext.BatchSeqHeader] = []string{rand.Text()[:batchIDBytes]}, number
	for i, w := range group {
		w.msg.putIn(envelope)
		if number[0] = strconv.Itoa(i + 1); i == len(group)-1 {
			break
		}
		if err := s.store.nc.PublishMsg(envelope); err != nil {
			return 0, err
		}
	}
	envelope.Header[jetstreamext.BatchCommitHeader] = []string{"1"}
	return acknowledged(s.store.nc.RequestMsg(envelope, appendTimeout))
}

func (s *Stream) commitEach(group []*write) {
	var others sync.WaitGroup
	for _, w := range group[1:] {
		others.Go(func() { w.finish(s.appendAlone(context.Background(), w.msg)) })
	}
	group[0].finish(s.appendAlone(context.Background(), group[0].msg))
	others.Wait()
}
