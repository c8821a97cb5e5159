// Package lease shares the buckets out among the workers.
//
// One key holds a table of the workers and the owner of each bucket, and every change to it is a compare-and-swap.
// A worker renews its lease by writing the table with its own beat raised. Another may strike it out once it has
// watched that beat stand still for a whole lease, so only the rates of their clocks have to agree.
package lease

import (
	"maps"
	"slices"
)

// Worker is the id of one run of one worker.
type Worker string

type table struct {
	Beats  map[Worker]uint64 `json:"beats"`
	Owners []Worker          `json:"owners"` // by bucket
}

// A beat's bits from stayShift up number the worker's stays in the table. A worker that is struck out and comes back
// therefore repeats no beat, which a watcher would take for one that had stood still.
const stayShift = 32

// change is what one worker brings to a round.
type change struct {
	self     Worker
	beat     uint64
	expired  []Worker
	released []int // buckets that self has stopped serving
	leaving  bool  // self has released all of its buckets, and wants no more
}

// next returns the table after a round. A bucket moves only if its owner has released it or been struck out.
func (t table) next(c change) table {
	t.Beats, t.Owners = maps.Clone(t.Beats), slices.Clone(t.Owners)
	if t.Beats == nil {
		t.Beats = map[Worker]uint64{}
	}
	t.Beats[c.self] = c.beat
	for _, worker := range c.expired {
		delete(t.Beats, worker)
	}
	if c.leaving {
		delete(t.Beats, c.self)
	}
	for _, bucket := range c.released {
		if t.Owners[bucket] == c.self {
			t.Owners[bucket] = ""
		}
	}
	workers, loads := t.workers(), t.loads()
	for bucket, owner := range t.Owners {
		if _, alive := t.Beats[owner]; alive {
			continue
		}
		t.Owners[bucket] = ""
		if len(workers) > 0 {
			lightest := slices.MinFunc(workers, func(a, b Worker) int { return loads[a] - loads[b] })
			t.Owners[bucket] = lightest
			loads[lightest]++
		}
	}
	return t
}

func (t table) workers() []Worker { return slices.Sorted(maps.Keys(t.Beats)) }

func (t table) loads() map[Worker]int {
	loads := map[Worker]int{}
	for _, owner := range t.Owners {
		loads[owner]++
	}
	return loads
}

// surplus returns the buckets that a worker holds above its share, in order.
func (t table) surplus(worker Worker) []int {
	workers := t.workers()
	rank := slices.Index(workers, worker)
	if rank < 0 {
		return nil
	}
	share := len(t.Owners) / len(workers)
	if rank < len(t.Owners)%len(workers) {
		share++
	}
	var held []int
	for bucket, owner := range t.Owners {
		if owner == worker {
			held = append(held, bucket)
		}
	}
	return held[min(share, len(held)):]
}
