package store

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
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
)

type write struct {
	msg  fenced
	at   Sequence
	err  error
	done chan struct{}
}

func (w *write) finish(at Sequence, err error) {
	w.at, w.err = at, err
	w.done <- struct{}{}
}

var spareWrites = sync.Pool{New: func() any { return &write{done: make(chan struct{}, 1)} }}

// writer stores fenced messages in one stream.
type writer struct {
	nc      *nats.Conn
	waiting chan *write // nil without group commit
}

// commitInGroups turns group commit on, before the first write.
func (s *writer) commitInGroups(in *Store) {
	s.waiting = make(chan *write, maxBatch)
	in.running.Go(func() { s.commitGroups(in.background) })
}

func (s *writer) write(ctx context.Context, msg fenced) (Sequence, error) {
	if s.waiting == nil {
		return s.writeAlone(ctx, msg)
	}
	w := spareWrites.Get().(*write)
	w.msg = msg
	select {
	case s.waiting <- w:
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	select {
	case <-w.done:
		defer spareWrites.Put(w)
		return w.at, w.err
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func (s *writer) commitGroups(ctx context.Context) {
	var group []*write
	var patience time.Duration
	for expected := 0; ; {
		select {
		case <-ctx.Done():
			return
		case first := <-s.waiting:
			group = append(group[:0], first)
		}
		early := s.newBatch()
		group = s.gather(group, early, expected, patience)
		began := time.Now()
		s.commit(group, early)
		// Senders that were answered together come back together.
		expected, patience = len(group)+len(s.waiting), time.Since(began)
		clear(group)
	}
}

// gather adds the waiting writes to a group. If the last group was large enough for a batch, gather waits a moment
// for about as many, because two half batches take nearly twice as long as a whole one. Meanwhile it stages
// them in the batch, so that the server's fixed cost of opening one is paid during the wait.
func (s *writer) gather(group []*write, early *batch, expected int, patience time.Duration) []*write {
	var timeUp <-chan time.Time
	expected = min(expected*9/10, ampleBatch)
	if expected >= minBatch {
		timeUp = time.After(min(patience, longestGather))
	}
	for size := 0; len(group) < maxBatch && size < maxBatchBytes; {
		if len(s.waiting) == 0 && (timeUp == nil || len(group) >= expected) {
			break
		}
		if timeUp != nil {
			early.stage(group)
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
func (s *writer) commit(group []*write, b *batch) {
	if len(group) < minBatch && b.sent == 0 {
		s.commitEach(group)
		return
	}
	last, err := b.commit(group)
	if _, refused := errors.AsType[*jetstream.APIError](err); refused {
		s.commit(group[:len(group)/2], s.newBatch())
		s.commit(group[len(group)/2:], s.newBatch())
		return
	}
	for i, w := range group {
		w.finish(last-Sequence(len(group)-1-i), err)
	}
}

func (s *writer) commitEach(group []*write) {
	var others sync.WaitGroup
	for _, w := range group[1:] {
		others.Go(func() { w.finish(s.writeAlone(context.Background(), w.msg)) })
	}
	group[0].finish(s.writeAlone(context.Background(), group[0].msg))
	others.Wait()
}
