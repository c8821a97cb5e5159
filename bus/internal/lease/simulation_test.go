package lease

import (
	"container/heap"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

var onlySeed = flag.Uint64("seed", 0, "simulate this seed alone")

const (
	simulatedBuckets = 6
	// The faults last for stormTime. Each bucket must then have one owner after calmTime.
	stormTime = 8 * time.Second
	calmTime  = 5 * time.Second
	// maxDrift is how far a clock's rate may be from true. The terms allow for two clocks that are 10% apart.
	maxDrift = 0.045
)

// world runs workers against one table in simulated time. All that happens in it follows from its seed.
type world struct {
	random *rand.Rand
	plant  planted
	now    time.Duration
	events events

	versions []table // every table that has been written; the last is the current one
	workers  []*worker
	fault    error
}

// planted is a fault that is put into the workers, to show that the simulation finds it.
type planted struct {
	terms terms
	// proposal spoils a proposal just before it is confirmed.
	proposal func(p *proposal, w *worker)
}

// worker does what a [Keeper] and its [Holder] do. It knows which buckets it answers for from its orders alone.
type worker struct {
	*state
	world       *world
	rate        float64
	frozenUntil time.Duration
	gone        bool
	answers     [simulatedBuckets]bool
	missed      [simulatedBuckets]bool // another worker has been trusted with the bucket since this one acquired it
}

type event struct {
	at time.Duration
	do func()
}

type events []event

func (e events) Len() int           { return len(e) }
func (e events) Less(i, j int) bool { return e[i].at < e[j].at }
func (e events) Swap(i, j int)      { e[i], e[j] = e[j], e[i] }
func (e *events) Push(x any)        { *e = append(*e, x.(event)) }

func (e *events) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}

func (w *world) after(d time.Duration, do func()) { heap.Push(&w.events, event{w.now + d, do}) }

func (w *world) upTo(d time.Duration) time.Duration { return time.Duration(w.random.Int64N(int64(d))) }

// strikes reports whether a fault happens, which it does one time in n during the storm.
func (w *world) strikes(n int) bool { return w.now < stormTime && w.random.IntN(n) == 0 }

// send delivers a message after a delay, or never.
func (w *world) send(deliver func()) {
	switch lost := w.strikes(25); {
	case lost:
	case w.strikes(25):
		w.after(w.upTo(2*time.Second), deliver)
	default:
		w.after(w.upTo(5*time.Millisecond), deliver)
	}
}

func (w *world) failf(format string, args ...any) {
	if w.fault == nil {
		w.fault = fmt.Errorf("at %s: %s", w.now, fmt.Sprintf(format, args...))
	}
}

func (w *world) join() {
	k := &worker{world: w, rate: 1 + maxDrift*float64(w.random.IntN(3)-1)}
	k.state = newState(Worker(fmt.Sprint(w.random.IntN(10), "-", len(w.workers))), simulatedBuckets, w.plant.terms)
	w.workers = append(w.workers, k)
	k.round()
}

// upset freezes, kills, stops or adds a worker, and goes on doing so until the storm is over.
func (w *world) upset() {
	if w.now >= stormTime {
		return
	}
	k := w.workers[w.random.IntN(len(w.workers))]
	switch w.random.IntN(8) {
	case 0:
		k.gone = true
	case 1:
		k.leaving = true
	case 2, 3:
		w.join()
	default:
		k.frozenUntil = min(w.now+w.upTo(3*time.Second), stormTime)
	}
	w.after(w.upTo(1500*time.Millisecond), w.upset)
}

func (k *worker) clock() time.Time { return time.Unix(0, int64(float64(k.world.now)*k.rate)) }

// run returns a function that does some of the worker's work as soon as the worker is not frozen.
func (k *worker) run(work func()) func() {
	return func() {
		switch {
		case k.gone:
		case k.world.now < k.frozenUntil:
			k.world.after(k.frozenUntil-k.world.now, k.run(work))
		default:
			work()
		}
	}
}

// round reads the table and swaps it. An answer that comes after the round's time-out is dropped.
func (k *worker) round() {
	w, over := k.world, false
	again := func(pause time.Duration) {
		if !over {
			over = true
			w.after(pause, k.run(k.round))
		}
	}
	answer := func(take func()) {
		w.send(k.run(func() {
			if !over {
				take()
			}
		}))
	}
	swap := func(p proposal, expected int) {
		if expected != len(w.versions) {
			answer(func() { again(0) })
			return
		}
		w.versions = append(w.versions, p.next)
		answer(func() {
			k.obey(p)
			again(beatPeriod)
		})
	}
	w.after(roundTimeout, k.run(func() { again(0) }))
	w.send(func() {
		version := len(w.versions)
		if w.strikes(10) { // A leader that has been replaced answers.
			version = max(version-w.random.IntN(30), 1)
		}
		answer(func() {
			p := k.propose(w.versions[version-1], k.clock())
			w.send(func() { swap(p, version) })
		})
	})
}

func (k *worker) obey(p proposal) {
	w := k.world
	if w.plant.proposal != nil {
		w.plant.proposal(&p, k)
	}
	o := k.confirm(p)
	for _, bucket := range o.forfeit {
		if k.wasNeverStruckOut() {
			w.failf("%s forfeits bucket %d for nothing", k.self, bucket)
		}
		k.answers[bucket] = false
	}
	for _, bucket := range o.acquire {
		k.answers[bucket], k.missed[bucket] = true, false
	}
	if len(o.release) > 0 {
		w.after(w.upTo(400*time.Millisecond), k.run(func() {
			for _, bucket := range o.release {
				k.answers[bucket] = false
			}
			k.stopped(o.release)
		}))
	}
	k.gone = p.leaving
	k.checkTrust()
}

func (k *worker) wasNeverStruckOut() bool {
	listed := func(t table) bool { return t.Beats[k.self] != 0 }
	since := k.world.versions[slices.IndexFunc(k.world.versions, listed):]
	return !slices.ContainsFunc(since, func(t table) bool { return !listed(t) })
}

func (k *worker) trusts(bucket int) bool { return !k.gone && k.answers[bucket] && k.valid(k.clock()) }

// checkTrust runs at each renewal, which is the only time that a worker begins to trust a bucket.
func (k *worker) checkTrust() {
	w := k.world
	for bucket := range simulatedBuckets {
		if !k.trusts(bucket) {
			continue
		}
		if k.missed[bucket] {
			w.failf("%s still serves bucket %d from memory, though another worker has had it", k.self, bucket)
		}
		for _, other := range w.workers {
			if other != k && other.trusts(bucket) {
				w.failf("bucket %d has two trusted owners, %s and %s", bucket, other.self, k.self)
			}
			other.missed[bucket] = other != k
		}
	}
}

// simulate returns the first broken promise, or nil.
func simulate(seed uint64, plant planted) error {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), plant: plant, versions: []table{{Owners: make([]Worker, simulatedBuckets)}}}
	for range 2 + seed%2 {
		w.join()
	}
	w.after(time.Second, w.upset)
	w.after(stormTime, w.join) // The storm may have left no worker.
	for w.fault == nil && w.events[0].at < stormTime+calmTime {
		next := heap.Pop(&w.events).(event)
		w.now = next.at
		next.do()
	}
	for bucket := range simulatedBuckets {
		if !slices.ContainsFunc(w.workers, func(k *worker) bool { return k.trusts(bucket) }) {
			w.failf("bucket %d has no owner", bucket)
		}
	}
	return w.fault
}

func TestEveryBucketGetsOneTrustedOwnerAndNeverTwo(t *testing.T) {
	t.Parallel()
	first, last := uint64(1), uint64(2000)
	switch {
	case *onlySeed != 0:
		first, last = *onlySeed, *onlySeed
	case testing.Short():
		last = 200
	}
	for seed := first; seed <= last; seed++ {
		if err := simulate(seed, planted{terms: standardTerms}); err != nil {
			t.Fatalf("-seed %d: %v", seed, err)
		}
	}
}

func TestTheSimulationFindsAPlantedFault(t *testing.T) {
	t.Parallel()
	noMargin, noTakeover := standardTerms, standardTerms
	noMargin.trusted, noTakeover.length = noMargin.length+beatPeriod, time.Hour
	for name, test := range map[string]struct {
		plant planted
		want  string
	}{
		"a lease is trusted for too long": {planted{terms: noMargin}, "two trusted owners"},
		"nobody takes over":               {planted{terms: noTakeover}, "no owner"},
		"a lease runs from its acknowledgement": {
			planted{standardTerms, func(p *proposal, k *worker) { p.made = k.clock() }}, "two trusted owners",
		},
		"a worker overlooks that it was struck out": {
			planted{standardTerms, func(p *proposal, k *worker) { p.beat = k.table.Beats[k.self] }}, "from memory",
		},
	} {
		found := false
		for seed := uint64(1); seed <= 3000 && !found; seed++ {
			found = strings.Contains(fmt.Sprint(simulate(seed, test.plant)), test.want)
		}
		if !found {
			t.Errorf("%s: no seed found %q", name, test.want)
		}
	}
}
