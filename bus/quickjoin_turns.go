package bus

import (
	"context"
	"slices"
	"sync"

	"github.com/muster/muster/bus/internal/directory"
	"github.com/muster/muster/bus/internal/engine"
	"github.com/muster/muster/bus/internal/reply"
	"github.com/muster/muster/domain"
)

// Quick joins take turns, so that each sees the seats that the earlier ones took. Parties of one size who wait for the same
// thing share one turn as a crowd. One search then serves them all, and their writes overlap.

// maxCrowd bounds the players who share a turn.
const maxCrowd = 1024

// line has the quick joins that wait in one bucket, oldest first.
type line struct {
	mu      sync.Mutex
	waiting []*waiter
	served  bool // a goroutine is handing out turns
}

type waiter struct {
	*quickJoin
	ctx   context.Context
	turns chan turn
	// crowd is equal for those who may share a turn, and empty for one who must have their own.
	crowd string
}

func (w *waiter) hasAny(players map[domain.PlayerID]bool) bool {
	return slices.ContainsFunc(w.Players, func(id domain.PlayerID) bool { return players[id] })
}

// turn lets a quick join act. It calls end when it has.
type turn struct {
	shared bool
	// offer is the lobby that a shared turn is for. It is nil if none has room.
	offer *directory.Offer
	end   func()
}

// awaitTurn fails only if ctx ends.
func (s *Service) awaitTurn(ctx context.Context, bucket int, q *quickJoin, mayShare bool) (turn, error) {
	w, l := &waiter{quickJoin: q, ctx: ctx, turns: make(chan turn)}, &s.quickJoins[bucket]
	if mayShare {
		w.crowd = q.crowd()
	}
	l.mu.Lock()
	l.waiting = append(l.waiting, w)
	if !l.served {
		l.served = true
		go s.serveLine(l)
	}
	l.mu.Unlock()
	select {
	case t := <-w.turns:
		return t, nil
	case <-ctx.Done():
		return turn{}, reply.ErrOverloaded
	}
}

// serveLine hands out turns until nobody waits.
func (s *Service) serveLine(l *line) {
	for given := map[*waiter]turn{}; ; {
		crowd := l.next(given)
		switch len(crowd) {
		case 0:
			return
		case 1:
			given = map[*waiter]turn{crowd[0]: {}}
		default:
			given = map[*waiter]turn{}
			if engine.Safely(&s.cfg.Log, func() error { return s.shareTurn(crowd, given) }) != nil {
				crowd[0].crowd = "" // It meets the fault in a turn of its own, and answers with it.
			}
		}
		var acting sync.WaitGroup
		for w, t := range given {
			acting.Add(1)
			t.end = acting.Done
			select {
			case w.turns <- t:
			case <-w.ctx.Done():
				t.end()
			}
		}
		acting.Wait()
	}
}

// next drops those who have had a turn or given up. It returns the oldest of the rest, with those who may share its turn.
func (l *line) next(given map[*waiter]turn) (crowd []*waiter) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting = slices.DeleteFunc(l.waiting, func(w *waiter) bool {
		_, had := given[w]
		return had || w.ctx.Err() != nil
	})
	if l.served = len(l.waiting) > 0; !l.served {
		return nil
	}
	first, players := l.waiting[0], map[domain.PlayerID]bool{}
	if first.crowd == "" {
		return []*waiter{first}
	}
	for _, w := range l.waiting {
		// A player's second request has to see the seat that their first one takes.
		if w.crowd != first.crowd || len(players) >= maxCrowd || w.hasAny(players) {
			continue
		}
		crowd = append(crowd, w)
		for _, id := range w.Players {
			players[id] = true
		}
	}
	return crowd
}

// shareTurn deals the free seats out to a crowd, from the fullest lobby on. Those who are given no turn wait for the next.
func (s *Service) shareTurn(crowd []*waiter, given map[*waiter]turn) error {
	ctx, cancel := context.WithTimeout(s.ctx, slotTime)
	defer cancel()
	query := crowd[0].sharedQuery()
	query.Crowd = len(crowd)
	for _, w := range crowd {
		query.Players = append(query.Players, w.Players...)
	}
	offers, apart, err := s.findOffers(ctx, query)
	if err != nil {
		return err
	}
	var unseated []*waiter
	for _, w := range crowd {
		switch {
		case w.hasAny(apart):
			w.crowd = ""
		case len(offers) == 0:
			unseated = append(unseated, w)
		case slices.Contains(w.Exclude, string(offers[0].Lobby)), s.masksAny(offers[0].Lobby, w.Players):
			w.crowd = ""
		default:
			best := &offers[0]
			if best.Sure--; best.Sure >= 0 { // Otherwise the next turn shows whether a team is left for this party.
				given[w] = turn{shared: true, offer: new(*best)}
			}
			if best.Room--; best.Room == 0 {
				offers = offers[1:]
			}
		}
	}
	// One party opens each lobby that is needed, and the others fill it at the next turn. Without a create, all are refused.
	room := 0
	if len(unseated) > 0 && unseated[0].Create != nil {
		if room, err = s.rehearse(ctx, unseated[0].quickJoin); err != nil {
			unseated = unseated[:1] // The cause may lie with that party alone, which now meets it.
		}
		room /= query.Party
	}
	for _, w := range unseated[:(len(unseated)+room)/(room+1)] {
		given[w] = turn{shared: true}
	}
	return nil
}
