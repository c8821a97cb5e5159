//go:build e2e

package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

type kind int

const (
	write     kind = iota // sets the lobby's attribute v to the command's id
	read                  // gets v and the revision
	countdown             // creates a lobby that is counting down, and that nothing touches again
)

// operation is one request, from its first attempt to its final answer.
type operation struct {
	kind          kind
	lobby, id     string
	path, body    string
	called, ended time.Time
	answer        answer
}

// load keeps lobbies busy, and records all that its senders saw.
type load struct {
	t       testing.TB
	callers []*caller
	ids     atomic.Int64
	rounds  []atomic.Int64 // the operations that each sender has finished

	ctx      context.Context // ends the retries
	abandon  context.CancelFunc
	stopping atomic.Bool
	senders  sync.WaitGroup

	mu      sync.Mutex
	history []operation
}

// startLoad gives each lobby two senders, each of which rests between its operations. It takes turns among the URLs.
func startLoad(t testing.TB, lobbies int, rest time.Duration, urls ...string) *load {
	t.Helper()
	l := &load{t: t, rounds: make([]atomic.Int64, 2*lobbies+1)}
	for _, url := range urls {
		l.callers = append(l.callers, newCaller(t, url))
	}
	l.ctx, l.abandon = context.WithCancel(t.Context())
	t.Cleanup(l.senders.Wait)
	defer time.AfterFunc(patience, l.abandon).Stop()
	name := func(i int) string { return fmt.Sprint("busy-", i%lobbies) }
	inParallel(lobbies, lobbies, func(i int) { l.set(i, name(i), "create") })
	for sender := range 2 * lobbies {
		random := rand.New(rand.NewPCG(1, uint64(sender)))
		l.repeat(sender, rest, func() {
			if lobby := name(sender); random.IntN(3) > 0 {
				l.set(sender, lobby, "set_attributes")
			} else {
				l.run(sender, operation{kind: read, lobby: lobby, path: "get." + lobby + ".lobby"})
			}
		})
	}
	l.repeat(2*lobbies, 50*time.Millisecond, func() { l.startCountdown(time.Second) })
	l.awaitProgress()
	return l
}

func (l *load) repeat(sender int, rest time.Duration, step func()) {
	l.senders.Go(func() {
		for ; !l.stopping.Load() && l.ctx.Err() == nil; time.Sleep(rest) {
			step()
			l.rounds[sender].Add(1)
		}
	})
}

func (l *load) set(sender int, lobby, command string) {
	id := fmt.Sprint("c", l.ids.Add(1))
	body := fmt.Sprintf(`{"id":%q,"type":%q,"attributes":{"v":%q}}`, id, command, id)
	l.run(sender, operation{kind: write, lobby: lobby, id: id, path: "cmd." + lobby, body: body})
}

func (l *load) startCountdown(length time.Duration) {
	n := l.ids.Add(1)
	id := fmt.Sprint("countdown-", n)
	body := fmt.Sprintf(`{"id":%q,"type":"create","players":[{"player":"ana"}],`+
		`"settings":{"max_players":1,"start_when":"full","countdown":%q}}`, id, length)
	l.run(int(n), operation{kind: countdown, lobby: id, id: id, path: "cmd." + id, body: body})
}

func (l *load) run(sender int, op operation) {
	op.called = time.Now()
	op.answer = l.callers[sender%len(l.callers)].ask(l.ctx, op.path, op.body)
	op.ended = time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.history = append(l.history, op)
}

// awaitProgress returns once every sender has finished a few more operations.
func (l *load) awaitProgress() {
	l.t.Helper()
	const few = 5
	goals := make([]int64, len(l.rounds))
	for i := range goals {
		goals[i] = l.rounds[i].Load() + few
	}
	for i, goal := range goals {
		await(l.t, "every lobby is served", func() bool { return l.rounds[i].Load() >= goal })
	}
}

func (l *load) retryAfter(d time.Duration) {
	for _, c := range l.callers {
		c.retryAfter(d)
	}
}

func (l *load) takeFailures() map[string]int {
	all := map[string]int{}
	for _, c := range l.callers {
		for cause, n := range c.takeFailures() {
			all[cause] += n
		}
	}
	return all
}

// through causes a fault and waits for every lobby to be served again. It returns the longest that any operation
// took meanwhile, retries included, and the attempts that failed.
func (l *load) through(name string, fault func()) (pause time.Duration, failures map[string]int) {
	l.t.Helper()
	l.takeFailures()
	began := time.Now()
	fault()
	l.awaitProgress()
	for _, op := range l.operations() {
		if op.ended.After(began) {
			pause = max(pause, op.ended.Sub(op.called))
		}
	}
	failures = l.takeFailures()
	l.t.Logf("%s: a pause of %s; failed attempts: %.300s", name, pause.Round(time.Millisecond), fmt.Sprint(failures))
	return pause, failures
}

func (l *load) operations() []operation {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.history)
}

// stop gives the operations that are under way a while to end.
func (l *load) stop(grace time.Duration) {
	l.stopping.Store(true)
	defer time.AfterFunc(grace, l.abandon).Stop()
	l.senders.Wait()
}
