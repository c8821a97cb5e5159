package owner

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/bus/internal/catalogs"
	"github.com/muster/muster/bus/internal/directory"
	"github.com/muster/muster/bus/internal/metrics"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/internal/embedded"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type answers chan string

func (a answers) Answer(reply []byte) { a <- string(reply) }
func (a answers) Redirect()           { a <- "redirected" }

// hostUnanswered returns a host with every bucket, and a subscription that gets its appends in place of the log.
func hostUnanswered(t *testing.T, synced bool) (*Host, *nats.Subscription) {
	server, err := embedded.Start(embedded.Options{Dir: t.TempDir(), Sync: time.Minute})
	must(t, err)
	t.Cleanup(server.Shutdown)
	nc, err := server.Connect()
	must(t, err)
	s, err := store.Open(t.Context(), nc, store.Config{Namespace: "muster", Retention: time.Hour, Synced: synced})
	must(t, err)
	t.Cleanup(s.Close)
	h, err := NewHost(t.Context(), Config{
		Namespace: "muster", Store: s, Catalogs: catalogs.New(s.Meta, true), Index: directory.New(), Metrics: metrics.New(),
		Now: time.Now, AfterFunc: func(d time.Duration, f func()) Timer { return time.AfterFunc(d, f) },
		Publish: func(string, []byte) {}, Leased: func() bool { return true },
	})
	must(t, err)
	t.Cleanup(h.Close)
	h.Acquire(AllBuckets())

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
	return h, appends
}

func beginCreate(t *testing.T, h *Host, appends *nats.Subscription) answers {
	answer := make(answers, 1)
	must(t, h.Submit(&Task{Kind: Command, Lobby: "l", Data: []byte(`{"type":"create"}`), Sender: answer}))
	_, err := appends.NextMsg(30 * time.Second)
	must(t, err)
	return answer
}

func TestAForfeitedBucketIsFreeBeforeItsAppendsTimeOut(t *testing.T) {
	t.Parallel()
	for name, synced := range map[string]bool{"alone": false, "in groups": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			other, otherAppends := hostUnanswered(t, false)
			h, appends := hostUnanswered(t, synced)
			earlier := beginCreate(t, other, otherAppends) // Its append is the first to time out.
			answer := beginCreate(t, h, appends)

			h.Forfeit(AllBuckets())
			h.Release(AllBuckets())
			if len(earlier) > 0 {
				t.Error("the release lasted until an earlier append had ended, with", <-earlier)
			}
			if got := <-answer; !strings.Contains(got, `"code":"unavailable"`) {
				t.Error("a command whose outcome is unknown was answered", got)
			}
			other.Forfeit(AllBuckets())
		})
	}
}
