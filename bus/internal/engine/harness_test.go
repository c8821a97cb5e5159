package engine

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jonboulle/clockwork"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/muster/muster/bus/internal/digests"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/internal/embedded"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/internal/testkit/testwait"
)

// order is a command for a tally, and with a revision also its record.
type order struct {
	ID       string `json:"id,omitzero"`
	Revision uint64 `json:"revision,omitzero"`
	Add      int    `json:"add,omitzero"`
	Close    bool   `json:"close,omitzero"`
	// Tell names the aggregates that are to add the same.
	Tell   []Key `json:"tell,omitzero"`
	Report bool  `json:"report,omitzero"`
	// Fault is "error", or the name of the method that is to panic.
	Fault string `json:"fault,omitzero"`
}

// tally is the smallest aggregate: a sum.
type tally struct {
	revision uint64
	sum      int
	closed   bool
	fault    string
}

func (a *tally) panicIn(method string) {
	if a.fault == method {
		panic("a planted fault")
	}
}

func (a *tally) Fold(r Record) error {
	o := r.Value.(order)
	a.revision, a.sum, a.closed, a.fault = o.Revision, a.sum+o.Add, o.Close, o.Fault
	a.panicIn("Fold")
	return nil
}

func (a *tally) Step(command any, env Env) (out Outcome, err error) {
	o := order{Add: 100} // for an [Answer]
	switch given := command.(type) {
	case nil:
		return out, nil
	case order:
		o = given
	}
	a.revision, a.sum, a.closed, a.fault = a.revision+1, a.sum+o.Add, o.Close, o.Fault
	o.Revision = a.revision
	a.panicIn("Step")
	record := Record{ID: o.ID, Revision: o.Revision, At: env.Now, Closes: o.Close, Value: o}
	record.Data, err = json.Marshal(o)
	for _, to := range o.Tell {
		body, _ := json.Marshal(order{Add: o.Add})
		record.FollowUps = append(record.FollowUps, FollowUp{To: to, Body: body, Report: o.Report})
	}
	if o.Fault == "error" {
		err = errors.New("a planted error")
	}
	return Outcome{Records: []Record{record}}, err
}

func (a *tally) Loaded(*Cell)  { a.panicIn("Loaded") }
func (a *tally) Stored(Record) { a.panicIn("Stored") }
func (a *tally) Flush(bool)    { a.panicIn("Flush") }
func (a *tally) Unloaded()     { a.panicIn("Unloaded") }

func (a *tally) NextStep(env Env) (time.Time, bool) {
	a.panicIn("NextStep")
	return env.Now.Add(24 * time.Hour), a.revision > 0 && !a.closed && !env.Cell.kind.OnDemand
}

func tallyKind(name string, onDemand bool) *Kind {
	return &Kind{
		Name: name, Noun: name, OnDemand: onDemand,
		New: func(string, Aggregate) Aggregate { return &tally{} },
		Decode: func(entry store.Entry) (Record, error) {
			var o order
			err := json.Unmarshal(entry.Data, &o)
			return Record{ID: o.ID, Revision: o.Revision, Closes: o.Close, Value: o}, err
		},
		Command: func(id string, body []byte) (any, error) {
			o := order{ID: id}
			err := json.Unmarshal(body, &o)
			return o, err
		},
	}
}

var game, account = tallyKind("game", false), tallyKind("account", true)

// rig is an engine on a real store. A test can keep follow-ups from arriving, or their answers from returning.
type rig struct {
	*testing.T
	*Engine
	store *store.Store
	js    jetstream.JetStream
	log   jetstream.Stream
	clock *clockwork.FakeClock

	mu                sync.Mutex
	lose, loseAnswers bool
	attempts          int
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRig(t *testing.T) *rig { return newRigWith(t, false) }

func newRigWith(t *testing.T, synced bool) *rig {
	server, err := embedded.Start(embedded.Options{Dir: t.TempDir(), Sync: time.Minute})
	must(t, err)
	t.Cleanup(server.Shutdown)
	nc, err := server.Connect()
	must(t, err)
	r := &rig{T: t, clock: clockwork.NewFakeClock()}
	r.store, err = store.Open(t.Context(), nc, store.Config{Namespace: "muster", Retention: time.Hour, Synced: synced})
	must(t, err)
	t.Cleanup(r.store.Close)
	r.js, err = jetstream.New(nc)
	must(t, err)
	r.log, err = r.js.Stream(t.Context(), "muster_muster_log_0")
	must(t, err)
	r.start()
	t.Cleanup(func() { r.Close() })
	return r
}

func (r *rig) start() {
	var err error
	r.Engine, err = New(r.Context(), Config{
		Kinds: Kinds{game, account}, Namespace: "muster", Store: r.store, Conflicts: prometheus.NewCounter(prometheus.CounterOpts{Name: "conflicts"}),
		Now: r.clock.Now, AfterFunc: func(d time.Duration, f func()) Timer { return r.clock.AfterFunc(d, f) },
		Resumed: func() time.Time { return time.Time{} }, Deliver: r.deliver, Digests: digests.NewSender(func(string, []byte) {}),
		Leased: func() bool { return true }, LeasedNow: func() bool { return true },
	})
	must(r.T, err)
	r.Acquire(protocol.AllBuckets())
	_, err = r.Recovered(r.Context())
	must(r.T, err)
}

// crash drops all that is in memory. It first saves checkpoints that are past every record, if asked to.
func (r *rig) crash(checkpoints bool) {
	if checkpoints {
		r.checkpoint(func(staleness) bool { return true })
	}
	r.Close()
	r.locked(func() { r.lose, r.loseAnswers, r.attempts = false, false, 0 })
	r.start()
}

// checkpoint saves the checkpoints that are due, once the follower has passed every record.
func (r *rig) checkpoint(due func(staleness) bool) {
	last, err := r.store.Streams()[0].Last(r.Context())
	must(r.T, err)
	r.eventually("the follower passes every record", func() bool { return r.followers[r.store.Streams()[0]].Position() == last })
	r.saveCheckpoints(r.Context(), protocol.AllBuckets(), due)
}

func (r *rig) locked(work func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	work()
}

func (r *rig) deliver(_ context.Context, f FollowUp) (Answer, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.attempts++; r.lose {
		return Answer{}, errors.New("lost")
	}
	err := r.run(f.To, func(c *Cell) error { _, err := c.Receive(f); return err })
	if r.loseAnswers {
		err = errors.New("lost")
	}
	return Answer{}, err
}

func (r *rig) run(key Key, work func(*Cell) error) error {
	done := make(chan error, 1)
	if err := r.Submit(&Task{Key: key, Run: work, Done: func(err error) { done <- err }}); err != nil {
		return err
	}
	return <-done
}

func (r *rig) send(key Key, o order) (result Result, err error) {
	err = r.run(key, func(c *Cell) (err error) { result, err = c.Step(o.ID, o); return err })
	return result, err
}

func (r *rig) need(key Key, o order) Result {
	r.Helper()
	result, err := r.send(key, o)
	must(r.T, err)
	return result
}

func (r *rig) sum(key Key) (sum int) {
	r.Helper()
	must(r.T, r.run(key, func(c *Cell) error {
		a, err := c.Read()
		if err == nil {
			sum = a.(*tally).sum
		}
		return err
	}))
	return sum
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	testwait.Until(r.T, what, holds)
}

// awaitInMemory lets time pass until a kind has so many cells.
func (r *rig) awaitInMemory(kind *Kind, want int64) {
	r.Helper()
	r.eventually("the cells leave memory", func() bool { r.clock.Advance(time.Minute); return r.InMemory(kind) == want })
}
