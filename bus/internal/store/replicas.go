package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/natsext"

	"github.com/muster/muster/internal/jsonout"
)

// replicas reads a replicated stream without taking any one server's word. A follower can be behind, and so can a
// leader: one that was frozen or cut off answers for a while after another has been elected. Only a write needs a
// majority. So an answer counts if its server has reached the floor, the newest sequence known to be stored, and
// when others may have written, a mark is written to learn what that is.
type replicas struct {
	store       *Store
	stream      string
	markSubject string

	floor   atomic.Uint64
	doubts  atomic.Uint64
	settled atomic.Uint64 // the doubts that a mark has answered
	marking chan struct{} // held while a mark is written
}

const (
	// firstAttempt is short because a direct get goes to any replica, a frozen one too. Each next waits twice as long.
	firstAttempt = 100 * time.Millisecond
	longestPause = 50 * time.Millisecond
	upToHeader   = "Nats-UpTo-Sequence"
)

var errBehind = errors.New("no replica that is up to date has answered")

func newReplicas(s *Store, stream, markSubject string) *replicas {
	r := &replicas{store: s, stream: stream, markSubject: markSubject, marking: make(chan struct{}, 1)}
	r.doubt()
	return r
}

// saw raises the floor. Like doubt, it does nothing for a stream with one replica, whose r is nil.
func (r *replicas) saw(at Sequence) {
	for r != nil {
		if old := r.floor.Load(); uint64(at) <= old || r.floor.CompareAndSwap(old, uint64(at)) {
			return
		}
	}
}

// doubt makes the next read take in all that has been acknowledged so far, to anyone.
func (r *replicas) doubt() {
	if r != nil {
		r.doubts.Add(1)
	}
}

// settle returns the floor, after a mark if it is in doubt. Readers that wait together share a mark. A full stream
// takes none: that is [ErrFull], and the leader's word then has to do, since the stream must still be read.
func (r *replicas) settle(ctx context.Context) (Sequence, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for needed := r.doubts.Load(); r.settled.Load() < needed; {
		var err error
		select {
		case r.marking <- struct{}{}:
			if r.settled.Load() < needed {
				err = r.mark(ctx)
			}
			<-r.marking
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err != nil {
			return 0, explain("finding the end of "+r.stream, err)
		}
	}
	return Sequence(r.floor.Load()), nil
}

func (r *replicas) mark(ctx context.Context) error {
	answered, old := r.doubts.Load(), r.floor.Load()
	at, err := acknowledged(r.store.nc.RequestWithContext(ctx, r.markSubject, []byte("mark")))
	if err != nil {
		return err
	}
	// A mark below the floor means that servers lost unsynced writes, and that no replica would reach it.
	if !r.floor.CompareAndSwap(old, uint64(at)) {
		r.saw(at)
	}
	r.settled.Store(answered)
	return nil
}

// last returns a literal subject's last message, or nil if it has none.
func (r *replicas) last(ctx context.Context, subject string) (found *storedMessage, err error) {
	floor, err := r.settle(ctx)
	if err == nil {
		found, err = r.lastFrom(ctx, subject, floor)
	}
	if errors.Is(err, ErrFull) {
		return r.store.askLeader(ctx, r.stream, messageQuery{Last: subject})
	}
	return found, err
}

// lastFrom asks until a replica that has reached the floor answers.
func (r *replicas) lastFrom(ctx context.Context, subject string, floor Sequence) (found *storedMessage, err error) {
	wait, remarked := firstAttempt, false
	err = whileBehind(ctx, func(ctx context.Context) (err error) {
		var reached Sequence
		found, reached, err = r.askAny(ctx, subject, wait)
		switch {
		case errors.Is(err, nats.ErrTimeout):
			wait *= 2
		case err != nil || reached >= floor:
			return err
		case reached == 0 && !remarked: // The last mark may have aged out.
			r.doubt()
			if floor, err = r.settle(ctx); err != nil {
				return err
			}
			remarked = true
		}
		return errBehind
	})
	if err != nil {
		r.doubt() // In case it is the floor that is wrong.
		return nil, fmt.Errorf("reading %s: %w", r.stream, err)
	}
	return found, nil
}

// askAny returns a subject's last message from some replica, and the sequence which that replica has reached. The
// engine gives the latter only with a message, so the last mark is asked for too. Without either it is 0.
func (r *replicas) askAny(ctx context.Context, subject string, wait time.Duration) (found *storedMessage, reached Sequence, err error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	query := jsonout.Value(nil, messageQuery{Lasts: []string{subject, r.markSubject}})
	msgs, err := natsext.RequestMany(ctx, r.store.nc, jetstream.DefaultAPIPrefix+"DIRECT.GET."+r.stream, query)
	if err != nil {
		return nil, 0, err
	}
	var previous Sequence
	for msg, err := range msgs {
		switch {
		case err != nil:
			return nil, 0, err
		case sequenceIn(msg, lastSequenceHeader) != previous:
			return nil, 0, errLostMessage
		case msg.Header.Get(jetstream.SequenceHeader) == "": // The end, or a status.
			return found, sequenceIn(msg, upToHeader), nil
		}
		if previous = sequenceIn(msg, jetstream.SequenceHeader); msg.Header.Get(jetstream.SubjectHeader) == subject {
			found = &storedMessage{Subject: subject, Sequence: previous, Data: msg.Data}
		}
	}
	return nil, 0, nats.ErrTimeout
}

func sequenceIn(msg *nats.Msg, header string) Sequence {
	n, _ := strconv.ParseUint(msg.Header.Get(header), 10, 64) // It is 0 if the header is missing.
	return Sequence(n)
}

// whileBehind tries again, for as long as one request may take, after each [errBehind].
func whileBehind(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		if err := try(ctx); !errors.Is(err, errBehind) || !Pause(ctx, pause) {
			return err
		}
	}
}
