package recovery

import (
	"cmp"
	"context"
	"slices"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
)

// loadCost is about how many records a scan reads in the time that loading one lobby alone takes.
const loadCost = 200

// longLobby is the most records of one lobby that a scan folds. A longer lobby is loaded in its own mailbox, so that
// its requests wait for that one load and do not begin a second.
const longLobby = 1000

// run is a stretch of a stream that holds every record of some lobbies. Reading it once is quicker than having
// the engine pick out each lobby's records.
type run struct {
	first, last store.Sequence
	lobbies     []candidate
}

// planScans divides lobbies into runs, and singles to load alone, both oldest first. One long-lived lobby would
// stretch a run over history that has closed, so it tries each limit on a lobby's length and keeps the cheapest plan.
func planScans(candidates []candidate) (runs []run, singles []candidate) {
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.First, b.First) })
	var longest store.Sequence
	for _, c := range candidates {
		longest = max(longest, c.length())
	}
	singles = candidates
	for limit, best := longest, store.Sequence(len(candidates))*loadCost; limit > 0; limit /= 4 {
		if r, s, cost := planWithin(candidates, limit); cost < best {
			runs, singles, best = r, s, cost
		}
	}
	return runs, singles
}

// length is 0 for a lobby whose ends are not known.
func (c candidate) length() store.Sequence {
	if c.First == 0 || c.Last < c.First {
		return 0
	}
	return c.Last - c.First + 1
}

func planWithin(candidates []candidate, limit store.Sequence) (runs []run, singles []candidate, cost store.Sequence) {
	for _, c := range candidates {
		if c.length() == 0 || c.length() > limit {
			singles, cost = append(singles, c), cost+loadCost
			continue
		}
		if len(runs) == 0 || c.First > runs[len(runs)-1].last+loadCost {
			runs = append(runs, run{first: c.First})
		}
		r := &runs[len(runs)-1]
		r.last, r.lobbies = max(r.last, c.Last), append(r.lobbies, c)
	}
	for _, r := range runs {
		cost += loadCost + r.last - r.first
	}
	return runs, singles, cost
}

// scan hands over each of the run's lobbies once: with its state, or with nil if it has to be loaded alone after all.
func (r run) scan(ctx context.Context, stream *store.Stream, deliver func(domain.LobbyID, *State)) {
	type reading struct {
		candidate
		state *State
	}
	readings := make(map[string]*reading, len(r.lobbies))
	for _, c := range r.lobbies {
		readings[string(c.id)] = &reading{candidate: c}
	}
	// If the scan fails, each lobby that is left meets the fault, and deals with it, when it loads.
	_ = stream.Scan(ctx, "", r.first-1, func(entry store.Entry) bool {
		if l := readings[entry.Lobby]; l != nil && entry.Sequence >= l.First {
			if l.state == nil {
				l.state = NewState(l.id)
			}
			_, _, err := l.state.Fold(entry)
			if err != nil || !l.state.Created() || entry.Sequence > l.Last || len(l.state.Sequences) > longLobby {
				l.state = nil
			}
			if l.state == nil || entry.Sequence == l.Last {
				deliver(l.id, l.state)
				delete(readings, entry.Lobby)
			}
		}
		return entry.Sequence < r.last && len(readings) > 0
	})
	for _, l := range readings {
		deliver(l.id, nil)
	}
}
