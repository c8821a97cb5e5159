package bus_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/muster/muster/bus"
)

func (r *rig) awaitShares(want string, workers ...*service) {
	r.Helper()
	r.eventually("the workers hold "+want, func() bool {
		var held []float64
		for _, w := range workers {
			held = append(held, w.metric("muster_buckets_held"))
		}
		return fmt.Sprint(held) == want
	})
}

func (r *rig) twoWorkers() (first, second *service) {
	first, second = r.start(asWorker), r.start(asWorker)
	r.awaitShares("[128 128]", first, second)
	return first, second
}

func TestWorkersComeAndGoWithNoFailedCommand(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first := r.start(asWorker)
	const lobbies = 16
	var done atomic.Bool
	load := make(chan []answer)
	go func() {
		load <- atOnce(lobbies, func(i int) answer {
			path := fmt.Sprint("cmd.l", i)
			a := r.request(path, `{"type":"create"}`)
			for sent := 1; a.OK && !done.Load(); sent++ {
				equal(t, "revision", a.Revision, sent)
				equal(t, "the revision of a get", r.request(fmt.Sprint("get.l", i, ".lobby"), "").Revision, sent)
				a = r.request(path, `{"type":"keepalive"}`)
			}
			return a
		})
	}()
	second := r.start(asWorker)
	r.awaitShares("[128 128]", first, second)
	r.eventually("a request is forwarded", func() bool { return second.metric("muster_forwarded_total") > 0 })
	first.stop()
	r.awaitShares("[256]", second)
	third := r.start(asWorker)
	r.awaitShares("[128 128]", second, third)
	second.stop()
	done.Store(true)
	equal(t, "last answers", tally(<-load, byCode), map[string]int{"": lobbies})
	equal(t, "listed", len(r.call("lobbies.list", "").Lobbies), lobbies)
}

func TestADeadWorkersCountdownsStartWithNobodyTouchingThem(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first, _ := r.twoWorkers()
	const lobbies = 16
	for i := range lobbies {
		r.create(fmt.Sprint("l", i), `"countdown":"5s"`, "ana")
		r.send(fmt.Sprint("l", i), `{"type":"start"}`)
	}
	records := r.subscribe("events.*")
	first.crash()
	r.clock.Advance(5 * time.Second)
	started := map[string]bool{}
	for len(started) < lobbies {
		started[records.until("match_started").Lobby] = true
	}
	equal(t, "records", r.stored(), lobbies*4)
}

func TestAWorkerCutOffPastItsLeaseAnswersNothingStale(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	link := r.link()
	first, err := r.tryStart(link.url, asWorker)
	must(t, err)
	r.create("l", `"countdown":"5s"`, "ana")

	// The first worker decides a command, and then all that it sends to JetStream is held up.
	link.hold(func(subject, _ string) bool { return isAppend(subject, "") || strings.HasPrefix(subject, "$KV.") })
	late := make(chan answer)
	go func() { late <- r.request("cmd.l", `{"id":"r","type":"ready","player":"ana"}`) }()
	r.eventually("the lease lapses", func() bool { return first.Ready(t.Context()) != nil })
	rosters := r.subscribe("view.l.roster")
	second := r.start(asWorker)
	equal(t, "the revision that the next owner loads", rosters.next().Revision, 2)
	equal(t, "the late command", (<-late).Error.Code, "unavailable")
	r.awaitShares("[256]", second)

	records := r.subscribe("events.l")
	link.release()
	contains(t, records.next().raw, "countdown_started")
	r.awaitShares("[128 128]", first, second)
	r.clock.Advance(5 * time.Second)
	records.until("match_started")
	equal(t, "duplicate", r.send("l", `{"id":"r","type":"ready","player":"ana"}`).Duplicate, true)
	equal(t, "records", r.stored(), 4)
}

func TestAWorkerRefusesTheServerOfAnEmbeddedService(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	_, err := r.tryStart(r.server.URL(), asWorker, func(c *bus.Config) { c.Namespace = "test" })
	contains(t, fmt.Sprint(err), "embedded")
}
