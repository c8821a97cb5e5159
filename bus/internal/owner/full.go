package owner

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
)

// A full store takes only the records that close lobbies. A lobby whose timer is due then stalls: it stays loaded,
// and costs nothing until there is room or it expires.

// roomPeriod is how often the stalled lobbies' streams are looked at.
const roomPeriod = 500 * time.Millisecond

// stalls holds the lobbies that wait for room, by stream.
type stalls struct {
	mu      sync.Mutex
	lobbies map[*store.Stream]map[*Lobby]bool
}

func (s *stalls) set(l *Lobby, stalled bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stalled {
		s.lobbies[l.bucket.stream][l] = true
	} else {
		delete(s.lobbies[l.bucket.stream], l)
	}
}

// withRoom returns the stalled lobbies whose stream is no longer full, and forgets them.
func (s *stalls) withRoom() (ready []*Lobby) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for stream, lobbies := range s.lobbies {
		if len(lobbies) > 0 && !stream.Full() {
			ready = slices.AppendSeq(ready, maps.Keys(lobbies))
			clear(lobbies)
		}
	}
	return ready
}

func (o *Owner) wakeStalled() {
	for store.Pause(o.ctx, roomPeriod) {
		for _, l := range o.stalls.withRoom() {
			l.wake()
		}
	}
}

// closes reports whether the last of a step's records closes the lobby.
func closes(records []*domain.Record) bool {
	return len(records) > 0 && records[len(records)-1].Closes()
}

// withoutRoom gives the result of a step that closes nothing on a full store. out is that of a dry run.
func (l *Lobby) withoutRoom(req *domain.Request, out domain.Outcome) (result, error) {
	if len(out.Records) > 0 && out.Records[0].Command.Type == domain.TickType {
		l.stalled = true
		l.bucket.owner.stalls.set(l, true)
	}
	if req != nil && out.Repeats == 0 && out.Refusal == nil {
		return result{}, store.ErrFull
	}
	return result{Outcome: domain.Outcome{Repeats: out.Repeats, Refusal: out.Refusal}}, nil
}
