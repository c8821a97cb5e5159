package owner

import (
	"errors"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/bus/internal/catalogs"
	"github.com/muster/muster/bus/internal/directory"
	"github.com/muster/muster/bus/internal/metrics"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/embedded"
	"github.com/muster/muster/internal/wire"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ownerWithoutLog returns an owner with every bucket, and a subscription that gets its appends in place of the log.
func ownerWithoutLog(t *testing.T, synced bool) (*Owner, *nats.Subscription) {
	server, err := embedded.Start(embedded.Options{Dir: t.TempDir(), Sync: time.Minute})
	must(t, err)
	t.Cleanup(server.Shutdown)
	nc, err := server.Connect()
	must(t, err)
	s, err := store.Open(t.Context(), nc, store.Config{Namespace: "muster", Retention: time.Hour, Synced: synced})
	must(t, err)
	t.Cleanup(s.Close)
	o, err := New(t.Context(), Config{
		Namespace: "muster", Store: s, Catalogs: catalogs.New(s.Meta, true), Index: directory.New(), Metrics: metrics.New(),
		Now: time.Now, AfterFunc: func(d time.Duration, f func()) Timer { return time.AfterFunc(d, f) },
		Publish: func(string, []byte) {}, Leased: func() bool { return true },
	})
	must(t, err)
	t.Cleanup(o.Close)
	o.Acquire(wire.AllBuckets())

	js, err := jetstream.New(nc)
	must(t, err)
	stream, err := js.Stream(t.Context(), "muster_muster_log_0")
	must(t, err)
	config := stream.CachedInfo().Config
	config.Subjects = []string{"elsewhere"}
	_, err = js.UpdateStream(t.Context(), config)
	must(t, err)
	appends, err := nc.SubscribeSync("_muster.log.>")
	must(t, errors.Join(err, nc.Flush()))
	return o, appends
}

func beginCreate(t *testing.T, o *Owner, appends *nats.Subscription) chan error {
	answer := make(chan error, 1)
	create := func(l *Lobby) error {
		_, err := l.Decide(&domain.Request{ID: "1", Command: domain.Create{}})
		return err
	}
	must(t, o.Submit(&Task{Lobby: "l", Run: create, Done: func(err error) { answer <- err }}))
	_, err := appends.NextMsg(30 * time.Second)
	must(t, err)
	return answer
}

func TestAForfeitedBucketIsFreeBeforeItsAppendsTimeOut(t *testing.T) {
	t.Parallel()
	for name, synced := range map[string]bool{"alone": false, "in groups": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			other, otherAppends := ownerWithoutLog(t, false)
			o, appends := ownerWithoutLog(t, synced)
			earlier := beginCreate(t, other, otherAppends) // Its append is the first to time out.
			answer := beginCreate(t, o, appends)

			o.Forfeit(wire.AllBuckets())
			o.Release(wire.AllBuckets())
			if len(earlier) > 0 {
				t.Error("the release lasted until an earlier append had ended, with", <-earlier)
			}
			if got := <-answer; !errors.Is(got, errLeaseLapsed) {
				t.Error("a command whose outcome is unknown was answered", got)
			}
			other.Forfeit(wire.AllBuckets())
		})
	}
}
