package bus

import (
	"context"
	"time"

	"github.com/muster/muster/bus/internal/reply"
)

const (
	slotsOfEachKind = 8192
	// slotTime bounds a call, and the wait for a bucket's next owner. It is longer than a takeover.
	slotTime = 5 * time.Second
)

// slots bounds how many requests of one kind have a goroutine at once.
type slots chan struct{}

// pools keeps the kinds apart, so that no kind can starve another.
type pools struct {
	calls    slots
	waits    slots // calls that the service holds until it has something to say
	forwards slots // requests on their way to another worker
}

func newPools() pools {
	return pools{calls: make(slots, slotsOfEachKind), waits: make(slots, slotsOfEachKind), forwards: make(slots, slotsOfEachKind)}
}

// spawn runs work in a goroutine of its own, for a bounded time. It fails if there is no free slot.
func (s *Service) spawn(pool slots, limit time.Duration, work func(context.Context)) error {
	select {
	case pool <- struct{}{}:
	default:
		return reply.ErrOverloaded
	}
	s.work.Go(func() {
		defer func() { <-pool }()
		ctx, cancel := context.WithTimeout(s.ctx, limit)
		defer cancel()
		work(ctx)
	})
	return nil
}
