package bus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/bus/internal/lease"
	"github.com/muster/muster/bus/internal/owner"
	"github.com/muster/muster/domain"
)

// movedAnswer is how one worker tells another of [owner.ErrMoved].
const movedAnswer = "moved"

// queue hands a request to its handler on this worker, which then finishes it. After an error nothing was done.
func (s *Service) queue(r *request) error {
	switch {
	case r.route.anywhere != nil:
		return s.queueCall(r, r.route.anywhere)
	case !s.leased() || !s.owner.Holds(r.bucket):
		return owner.ErrMoved
	case r.route.atBucket != nil:
		return s.queueCall(r, r.route.atBucket)
	}
	var answer []byte
	queued := time.Now()
	return s.owner.Submit(&owner.Task{
		Lobby: r.lobby, Bytes: len(r.Data), Command: r.kind == pathCommand,
		Run: func(l *owner.Lobby) (err error) {
			answer, err = r.route.inLobby(s, l, r)
			return err
		},
		Done: func(err error) {
			if r.kind == pathCommand && !errors.Is(err, owner.ErrMoved) {
				s.metrics.Latency.Observe(time.Since(queued).Seconds())
			}
			s.finish(r, answer, err)
		},
	})
}

func (s *Service) queueCall(r *request, handler callHandler) error {
	pool := s.pools.calls
	if r.call.Wait > 0 {
		pool = s.pools.waits
	}
	return s.spawn(pool, slotTime+r.call.Wait, func(ctx context.Context) {
		answer, err := handler(s, ctx, r)
		s.finish(r, answer, err)
	})
}

// forward sends a request on to its bucket's owner. Only the worker that the request first came to does that, so a
// request never goes round in a circle.
func (s *Service) forward(r *request) {
	r.command = domain.Request{}
	var err error
	switch {
	case r.fromWorker:
		r.respond([]byte(movedAnswer))
	case s.keeper == nil || s.ctx.Err() != nil:
		err = errors.New("the service is stopping")
	case s.relay(r):
	default:
		err = s.spawn(s.pools.forwards, slotTime, func(ctx context.Context) {
			if err := s.offerUntilTaken(ctx, r); err != nil {
				s.finish(r, nil, err)
			}
		})
	}
	if err != nil {
		s.finish(r, nil, err)
	}
}

// offerUntilTaken holds a request until its bucket has an owner that takes it. It sends the request again only when
// it surely was not begun, since a command without an id would otherwise run twice.
func (s *Service) offerUntilTaken(ctx context.Context, r *request) error {
	pauses := backoff.ExponentialBackOff{InitialInterval: 2 * time.Millisecond, Multiplier: 2, MaxInterval: 100 * time.Millisecond}
	for {
		renewed := s.keeper.Renewed()
		if err := s.offer(ctx, r); !errors.Is(err, owner.ErrMoved) {
			return err
		}
		select {
		case <-renewed:
		case <-time.After(pauses.NextBackOff()):
		case <-ctx.Done():
			return errors.New("no worker has the lobby yet")
		}
	}
}

func (s *Service) offer(ctx context.Context, r *request) error {
	worker := s.keeper.Owner(r.bucket)
	switch worker {
	case "":
		return owner.ErrMoved
	case s.keeper.Self():
		return s.queue(r)
	}
	answer, err := s.askWorker(ctx, worker, r.path, r.Data)
	if err == nil {
		s.metrics.Forwarded.Inc()
		r.respond(answer)
	}
	return err
}

func (s *Service) workerSubject(worker lease.Worker, path string) string {
	return s.namespace.Own("worker." + string(worker) + "." + path)
}

// askWorker fails with [owner.ErrMoved] if the worker surely did not begin the request.
func (s *Service) askWorker(ctx context.Context, worker lease.Worker, path string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.keeper.Presence(worker), cancel)()
	msg, err := s.nc.RequestWithContext(ctx, s.workerSubject(worker, path), body)
	switch {
	case errors.Is(err, nats.ErrNoResponders), err == nil && string(msg.Data) == movedAnswer:
		return nil, owner.ErrMoved
	case err != nil:
		return nil, fmt.Errorf("the lobby's worker did not answer: %w", err)
	}
	return msg.Data, nil
}
