package bus

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/muster/muster/bus/internal/reply"
	"github.com/muster/muster/internal/protocol"
)

func TestCallsThatFillTheirSlotsLeaveRoomForForwardedCommands(t *testing.T) {
	s := &Service{pools: newPools(), ctx: t.Context()}
	release := make(chan struct{})
	defer s.work.Wait()
	defer close(release)
	slow := func(*Service, context.Context, *request) ([]byte, error) { <-release; return nil, nil }
	call := func(wait time.Duration) error {
		return s.queueCall(&request{call: protocol.Call{Wait: wait}, respond: func([]byte) {}}, slow)
	}
	for range slotsOfEachKind {
		if err := call(0); err != nil {
			t.Fatal(err)
		}
	}
	if err := call(0); !errors.Is(err, reply.ErrOverloaded) {
		t.Errorf("one call too many got %v", err)
	}
	if err := errors.Join(call(time.Second), s.spawn(s.pools.forwards, slotTime, func(context.Context) {})); err != nil {
		t.Errorf("a waiting call and a forwarded command got %v", err)
	}
}
