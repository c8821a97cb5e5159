package lease

import (
	"slices"
	"time"
)

// terms are the durations of a lease, each by the clock of the worker that measures it.
type terms struct {
	// length is how long other workers wait for a beat before they take over. It is most of the pause after a worker dies.
	length time.Duration
	// trusted is how long a worker relies on its own lease. It is shorter, in case that worker's clock runs slow.
	trusted time.Duration
	// blind is the longest gap between two reads of the table that still counts as watching it.
	blind time.Duration
}

var standardTerms = terms{length: 1500 * time.Millisecond, trusted: 1350 * time.Millisecond, blind: time.Second}

// holding is what a worker is doing with one bucket.
type holding int

const (
	free holding = iota
	serving
	releasing
	forfeiting // releasing, after other workers have taken over
	released   // no longer served, though the table may still name this worker
)

// state makes one worker's decisions about its lease. It does no I/O, and is handed the time of that worker's
// monotonic clock. A round reads the table, calls propose, swaps the table, and calls confirm if the swap succeeded.
type state struct {
	terms
	self    Worker
	held    []holding
	leaving bool

	table table     // as this worker last wrote it
	until time.Time // the end of the lease that it trusts

	joins    uint64 // how often it has tried to enter the table
	watched  map[Worker]sighting
	lastRead time.Time
}

type sighting struct {
	beat  uint64
	since time.Time
}

func newState(self Worker, buckets int, t terms) *state {
	return &state{terms: t, self: self, held: make([]holding, buckets), table: table{Owners: make([]Worker, buckets)}}
}

// proposal is a table to be written in place of one that was read.
type proposal struct {
	change
	current, next table
	made          time.Time
}

// orders are what the buckets' holder is to do, in this order. Each forfeited bucket is also to be released.
type orders struct{ forfeit, acquire, release []int }

// propose decides what to write. The read may be out of date, so nothing happens to any bucket until the swap has
// confirmed it.
func (s *state) propose(current table, now time.Time) proposal {
	c := change{self: s.self, beat: current.Beats[s.self] + 1, expired: s.expired(current, now), leaving: s.leaving}
	if _, listed := current.Beats[s.self]; !listed {
		s.joins++
		c.beat = s.joins << stayShift
	}
	for bucket, held := range s.held {
		if held == released {
			c.released = append(c.released, bucket)
		}
		c.leaving = c.leaving && (held == free || held == released)
	}
	return proposal{change: c, current: current, next: current.next(c), made: now}
}

// expired returns the workers whose beat has stood still for a lease. Time in which the table could not be
// read does not count, since they could not write it either.
func (s *state) expired(current table, now time.Time) (workers []Worker) {
	if now.Sub(s.lastRead) > s.blind {
		s.watched = nil
	}
	watched := make(map[Worker]sighting, len(current.Beats))
	for worker, beat := range current.Beats {
		seen, known := s.watched[worker]
		if !known || seen.beat != beat {
			seen = sighting{beat: beat, since: now}
		}
		watched[worker] = seen
		if worker != s.self && now.Sub(seen.since) >= s.length {
			workers = append(workers, worker)
		}
	}
	s.watched, s.lastRead = watched, now
	return workers
}

// confirm takes word that a proposal is now the table. It renews the lease from when the proposal was made, since
// other workers may have seen the new beat at any time after that.
func (s *state) confirm(p proposal) (o orders) {
	// A worker that was struck out forfeits even a bucket that has come back to it: another has had it meanwhile.
	struckOut := p.beat>>stayShift != s.table.Beats[s.self]>>stayShift
	surplus := p.next.surplus(s.self)
	for _, bucket := range p.released {
		s.held[bucket] = free
	}
	for bucket, held := range s.held {
		if (held == serving || held == releasing) && (struckOut || p.current.Owners[bucket] != s.self) {
			o.forfeit = append(o.forfeit, bucket)
			if held == serving {
				o.release = append(o.release, bucket)
			}
			s.held[bucket] = forfeiting
		}
		if held == free && p.next.Owners[bucket] == s.self && !s.leaving {
			o.acquire, s.held[bucket] = append(o.acquire, bucket), serving
		}
		if _, extra := slices.BinarySearch(surplus, bucket); s.held[bucket] == serving && (extra || s.leaving) {
			o.release, s.held[bucket] = append(o.release, bucket), releasing
		}
	}
	s.table, s.until = p.next, p.made.Add(s.trusted)
	return o
}

// stopped takes word that the holder has released some buckets.
func (s *state) stopped(buckets []int) {
	for _, bucket := range buckets {
		s.held[bucket] = released
	}
}

// valid reports whether no other worker can have taken this one's buckets.
func (s *state) valid(now time.Time) bool { return now.Before(s.until) }
