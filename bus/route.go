package bus

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muster/muster/bus/internal/lease"
	"github.com/muster/muster/bus/internal/owner"
	"github.com/muster/muster/bus/internal/reply"
	"github.com/muster/muster/internal/wire"
)

const (
	maxSideTasks = 8192
	// sideTaskTime bounds a call, and the wait for a bucket's next owner. It is longer than a takeover.
	sideTaskTime = 5 * time.Second
	// notHere is a worker's whole answer to a request for a bucket that it does not serve. It has not begun it.
	notHere = "moved"
)

func (s *Service) workerSubject(worker lease.Worker, path string) string {
	return s.namespace.Own("worker." + string(worker) + "." + path)
}

func (s *Service) receiveForwarded(msg *nats.Msg) {
	if !strings.HasPrefix(msg.Reply, s.namespace.Own("inbox.")) && !wire.IsInbox(msg.Reply, nil) {
		return
	}
	path := msg.Subject[len(s.workerSubject(s.keeper.Self(), "")):]
	s.route(&request{service: s, path: path, Task: owner.Task{Data: msg.Data}, origin: fromWorker, inbox: msg.Reply})
}

// route starts a request on its way, without blocking.
func (s *Service) route(r *request) {
	err := r.parse()
	if err == nil {
		err = s.begin(r)
	}
	if errors.Is(err, owner.ErrMoved) {
		r.Redirect()
	} else if err != nil {
		r.fail(err)
	}
}

// begin takes a request on here, or fails having done nothing.
func (s *Service) begin(r *request) error {
	switch r.kind {
	case pathCall:
		return s.aside(r, s.call)
	case pathSearch:
		return s.aside(r, s.searchHere)
	}
	if !s.leased() || !s.host.Holds(r.bucket) {
		return owner.ErrMoved
	}
	switch r.kind {
	case pathFind:
		return s.aside(r, s.findHere)
	case pathQuickJoin:
		return s.aside(r, s.quickJoinHere)
	}
	return s.host.Submit(&r.Task)
}

// aside answers a request in a goroutine of its own.
func (s *Service) aside(r *request, answer func(context.Context, *request) ([]byte, error)) error {
	return s.spawn(func(ctx context.Context) { r.finish(answer(ctx, r)) })
}

func (s *Service) spawn(work func(context.Context)) error {
	select {
	case s.sideTasks <- struct{}{}:
	default:
		return reply.ErrOverloaded
	}
	s.work.Go(func() {
		defer func() { <-s.sideTasks }()
		ctx, cancel := context.WithTimeout(s.ctx, sideTaskTime)
		defer cancel()
		work(ctx)
	})
	return nil
}

// Redirect implements [owner.Sender]. The worker that a request first came to is the one that finds its owner.
func (r *request) Redirect() {
	var err error
	switch s := r.service; {
	case r.origin == fromWorker:
		r.Answer([]byte(notHere))
	case s.keeper == nil || s.ctx.Err() != nil:
		err = errors.New("the service is stopping")
	default:
		err = s.spawn(func(ctx context.Context) {
			if err := s.forward(ctx, r); err != nil {
				r.fail(err)
			}
		})
	}
	if err != nil {
		r.fail(err)
	}
}

// forward holds a request until its bucket has an owner that takes it. It sends it again only when it surely
// was not begun, since a command without an id would otherwise run twice.
func (s *Service) forward(ctx context.Context, r *request) error {
	const firstPause, longestPause = 2 * time.Millisecond, 100 * time.Millisecond
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		renewed := s.keeper.Renewed()
		if err := s.offer(ctx, r); !errors.Is(err, owner.ErrMoved) {
			return err
		}
		select {
		case <-renewed:
		case <-time.After(pause):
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
		return s.begin(r)
	}
	answer, err := s.askWorker(ctx, worker, r.path, r.Data)
	if err == nil {
		s.metrics.Forwarded.Inc()
		r.Answer(answer)
	}
	return err
}

// askWorker fails with [owner.ErrMoved] if the worker surely did not begin the request.
func (s *Service) askWorker(ctx context.Context, worker lease.Worker, path string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.keeper.Presence(worker), cancel)()
	msg, err := s.nc.RequestWithContext(ctx, s.workerSubject(worker, path), body)
	switch {
	case errors.Is(err, nats.ErrNoResponders), err == nil && string(msg.Data) == notHere:
		return nil, owner.ErrMoved
	case err != nil:
		return nil, fmt.Errorf("the lobby's worker did not answer: %w", err)
	}
	return msg.Data, nil
}
