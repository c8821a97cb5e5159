package bus

import (
	"sync/atomic"
	"time"

	"github.com/muster/muster/bus/internal/store"
)

const (
	outagePeriod = 200 * time.Millisecond
	// frozenAfter is how long the process must have stood still for that to count as an outage.
	frozenAfter = 5 * time.Second
)

// outages remembers when the service could last not be reached, so that no lobby counts that time against its players.
type outages struct {
	clock Clock
	last  atomic.Pointer[sighting]
}

// sighting is the result of one look at the service.
type sighting struct {
	at        time.Time // by the real clock
	reachable bool
	resumed   time.Time // when the last outage ended, or zero
}

func newOutages(clock Clock) *outages {
	o := &outages{clock: clock}
	o.last.Store(&sighting{at: time.Now(), reachable: true})
	return o
}

// resumed returns when the last outage ended. During an outage it returns the present time.
func (o *outages) resumed() time.Time {
	seen := o.last.Load()
	if !seen.reachable || time.Since(seen.at) > frozenAfter {
		return o.clock.Now()
	}
	return seen.resumed
}

// watchOutages looks at the connection and the lease until the service stops.
func (s *Service) watchOutages() {
	for reconnects := s.nc.Stats().Reconnects; ; {
		before := reconnects
		reconnects = s.nc.Stats().Reconnects
		reachable := reconnects == before && s.nc.IsConnected() && s.leased()
		previous := s.outages.last.Swap(&sighting{at: time.Now(), reachable: reachable, resumed: s.outages.resumed()})
		switch {
		case previous.reachable && !reachable:
			s.cfg.Log.Info().Msg("an outage has begun: this process has lost its connection or its lease")
		case reachable && !previous.reachable:
			s.cfg.Log.Info().Msg("the outage is over, and the lobbies' idle time begins again")
		}
		if !store.Pause(s.ctx, outagePeriod) {
			return
		}
	}
}
