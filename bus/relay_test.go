package bus_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/muster/muster/bus/internal/digests"
)

func TestARelayedRequestIsAnsweredOnceByItsOwner(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first, second := r.twoWorkers()
	const lobbies = 100
	inbox := nats.NewInbox()
	replies, err := r.nc.SubscribeSync(inbox + ".*")
	must(t, err)
	passedOn, err := r.nc.SubscribeSync("_muster.inbox.relay.*.*.>")
	must(t, err)
	for i := range lobbies {
		must(t, r.nc.PublishRequest(fmt.Sprint("muster.cmd.l", i), fmt.Sprint(inbox, ".", i), []byte(`{"type":"create"}`)))
	}
	waiting := func(sub *nats.Subscription) int {
		n, _, err := sub.Pending()
		must(t, err)
		return n
	}
	r.eventually("every reply", func() bool { return waiting(replies) >= lobbies })
	r.eventually("word of a relay", func() bool { return first.metric("muster_forwarded_total")+second.metric("muster_forwarded_total") > 0 })
	first.stop() // A stop waits until each relayed request is known to be answered.
	second.stop()
	must(t, r.nc.Flush())
	equal(t, "replies", waiting(replies), lobbies)
	equal(t, "replies that went by way of a second worker", waiting(passedOn), 0)
}

func TestAnOwnerVouchesForTheRecordsThatItStores(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start(asWorker)
	vouched, err := r.nc.SubscribeSync("_muster.stored.0")
	must(t, err)
	r.send("l", `{"type":"create"}`)
	digest, err := vouched.NextMsgWithContext(t.Context())
	must(t, err)
	equal(t, "the sequences", slices.Collect(digests.Numbers(digest.Data)), []uint64{r.stream().CachedInfo().State.LastSeq})
}
