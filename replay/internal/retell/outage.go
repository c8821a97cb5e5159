package retell

import (
	"errors"
	"time"

	"github.com/muster/muster/domain"
)

const mostKeepalives = 20_000

// bridgeOutage writes the keepalives that are due before the first of the records. Idle time starts again when a
// service returns, and a scenario has no outages, so there keepalives hold the lobby open until that moment.
func (w *writer) bridgeOutage(rest []*domain.Record) error {
	r, settings := rest[0], w.views.Lobby().Settings
	timeout := time.Duration(min(settings.IdleTimeout, settings.MatchIdleTimeout))
	if resumed := resumedAt(rest); resumed.After(w.resumed) && nextActivity(rest).Sub(w.idleSince) >= timeout {
		w.resumed = resumed
		w.printf("  # The service was down until %s, and idle time did not run. Keepalives stand in for that.\n", resumed.Format(time.RFC3339))
	}
	for w.idleSince.Before(w.resumed) {
		at := w.idleSince.Add(timeout - min(time.Second, timeout/2).Truncate(time.Millisecond))
		if at.After(w.resumed) {
			at = w.resumed
		}
		if at.After(r.At) || at.Equal(r.At) && r.Command.Type == domain.TickType {
			return nil
		}
		w.added++
		if w.added > mostKeepalives || at.Sub(w.idleSince) >= timeout {
			return errors.New("the service's outage was too long for a scenario to bridge, with so short an idle timeout")
		}
		w.waitUntil(at)
		w.printf("  - keepalive: {}\n")
		w.idleSince = w.now
	}
	return nil
}

// resumedAt returns the end of any outage that began by the time of the first record. If it began among the timers
// of one instant, only a record after them tells of it.
func resumedAt(records []*domain.Record) time.Time {
	for _, r := range records {
		if !r.Inputs.ResumedAt.IsZero() || r.Command.Type != domain.TickType || r.At.After(records[0].At) {
			return r.Inputs.ResumedAt
		}
	}
	return time.Time{}
}

// nextActivity returns when idle time next starts again by itself, or else when the history ends.
func nextActivity(records []*domain.Record) time.Time {
	for _, r := range records {
		if r.Error == nil && r.Command.Type != domain.TickType {
			return r.At
		}
	}
	return records[len(records)-1].At
}
