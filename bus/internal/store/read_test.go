package store

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/internal/embedded"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openStore(t *testing.T) *Store {
	server, err := embedded.Start(embedded.Options{Dir: t.TempDir(), Sync: time.Minute})
	must(t, err)
	t.Cleanup(server.Shutdown)
	nc, err := server.Connect()
	must(t, err)
	s, err := Open(t.Context(), nc, Config{Namespace: "muster", Retention: time.Hour})
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

// streamBehind returns a real stream of five records whose pages pass through relay, as they would through
// a replica or a network with a fault.
func streamBehind(t *testing.T, relay func(answers []*nats.Msg) []*nats.Msg) *Stream {
	s := openStore(t)
	stream, nc := s.streams[0], s.nc
	for last := range Sequence(5) {
		_, err := stream.Append(t.Context(), Entry{Key: "l", Data: []byte(strconv.Itoa(int(last) + 1))}, last)
		must(t, err)
	}

	_, err := nc.Subscribe("relay.DIRECT.GET.*", func(request *nats.Msg) {
		inbox, _ := nc.SubscribeSync(nats.NewInbox())
		_ = nc.PublishRequest("$JS.API.DIRECT.GET."+stream.name, inbox.Subject, request.Data)
		var answers []*nats.Msg
		for msg, err := range inbox.Msgs() {
			if answers = append(answers, msg); err != nil || msg.Header.Get("Status") != "" {
				break
			}
		}
		for _, msg := range relay(answers) {
			_ = request.RespondMsg(&nats.Msg{Header: msg.Header, Data: msg.Data})
		}
	})
	must(t, err)
	relayed, err := jetstream.NewWithAPIPrefix(nc, "relay")
	must(t, err)
	return &Stream{store: &Store{namespace: s.namespace, nc: nc, js: relayed}, name: stream.name}
}

func scanned(t *testing.T, stream *Stream) (string, error) {
	var records []string
	err := stream.Scan(t.Context(), "l", 0, func(entry Entry) bool {
		records = append(records, string(entry.Data))
		return true
	})
	return fmt.Sprint(records), err
}

func TestAReplicaThatIsBehindHidesNoRecord(t *testing.T) {
	stream := streamBehind(t, func([]*nats.Msg) []*nats.Msg { return []*nats.Msg{{Header: nats.Header{"Status": {"404"}}}} })
	stream.replicas = newReplicas(stream.store, stream.name, logMark)
	if got, err := scanned(t, stream); err != nil || got != "[1 2 3 4 5]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAReadThatLosesMessagesIsNotTakenForWhole(t *testing.T) {
	t.Parallel()
	middle := streamBehind(t, func(answers []*nats.Msg) []*nats.Msg { return slices.Delete(answers, 2, 3) })
	if got, err := scanned(t, middle); err == nil {
		t.Errorf("with a message lost from the middle, got %s and no error", got)
	}
	end := streamBehind(t, func(answers []*nats.Msg) []*nats.Msg { return answers[:min(len(answers), 4)] })
	if got, err := scanned(t, end); err != nil || got != "[1 2 3 4 5]" {
		t.Errorf("with the end lost, got %s, %v", got, err)
	}
}

func TestAScanGivesEveryRecordWhateverItsCallerKnows(t *testing.T) {
	stream := openStore(t).streams[0]
	var own, others []Sequence
	var last [2]Sequence
	for i := range 4 * fetchesAtOnce {
		at, err := stream.Append(t.Context(), Entry{Key: "ab"[i%2 : i%2+1], Data: []byte("{}"), Secret: strconv.Itoa(i)}, last[i%2])
		must(t, err)
		if last[i%2] = at; i%2 == 0 {
			own = append(own, at)
		} else {
			others = append(others, at)
		}
	}
	for name, known := range map[string][]Sequence{
		"nothing": nil, "the first": own[:3], "all": own, "another lobby's": others, "one that is not stored": append(slices.Clone(own), 9999),
	} {
		var got []Sequence
		must(t, stream.ScanKnown(t.Context(), "a", known, func(entry Entry) bool {
			got = append(got, entry.Sequence)
			return entry.Secret == fmt.Sprint(entry.Sequence-1) && !entry.Stored.IsZero()
		}))
		if !slices.Equal(got, own) {
			t.Errorf("knowing %s, it gave %v", name, got)
		}
	}
}
