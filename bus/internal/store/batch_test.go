package store

import (
	"errors"
	"fmt"
	"testing"
)

func TestAStagedBatchStoresNothingEarlyAndGivesEachWriteItsOwnResult(t *testing.T) {
	s := openStore(t)
	stream := s.Streams()[0]
	staged := func(writes ...fenced) (group []*write, b *batch) {
		b = stream.newBatch()
		for _, msg := range writes {
			msg.subject, msg.data = s.namespace.Log(msg.subject), []byte("{}")
			group = append(group, &write{msg: msg, done: make(chan struct{}, 1)})
			b.stage(group)
		}
		return group, b
	}
	whole, b := staged(fenced{subject: "a", secret: "verifier"}, fenced{subject: "b"}, fenced{subject: "c"})
	if last, err := stream.Last(t.Context()); last != 0 || b.sent != 2 || err != nil {
		t.Fatalf("with %d records staged the stream ends at %d: %v", b.sent, last, err)
	}
	stream.commit(whole, b)
	for i, secret := range []string{"verifier", "", ""} {
		entry, err := stream.Get(t.Context(), whole[i].at)
		if must(t, errors.Join(whole[i].err, err)); entry.Key != "abc"[i:i+1] || entry.Secret != secret {
			t.Errorf("write %d was stored as %+v", i, entry)
		}
	}

	mixed, b := staged(fenced{subject: "a"}, fenced{subject: "b", expected: whole[1].at})
	stream.commit(mixed, b)
	if !errors.Is(explain("", mixed[0].err), ErrConflict) || mixed[1].err != nil || mixed[1].at != 4 {
		t.Errorf("the stale write got %v, and the good one %d and %v", mixed[0].err, mixed[1].at, mixed[1].err)
	}
}

func TestABatchCountsAsStoredOnlyIfAllOfItIsAcknowledged(t *testing.T) {
	for reply, whole := range map[string]bool{
		`{"stream":"log","seq":9,"batch":"a","count":3}`: true,
		`{"stream":"log","seq":9,"batch":"a","count":2}`: false,
		`{"stream":"log","seq":9,"batch":"b","count":3}`: false,
		`{"stream":"log","seq":9}`:                       false,
	} {
		if err := checkWhole([]byte(reply), "a", 3); (err == nil) != whole {
			t.Errorf("%s gives %v", reply, err)
		}
	}
}

func TestOfTwoSwapsOfAKeyInOneBatchOnlyTheFirstIsStored(t *testing.T) {
	claims := openStore(t).Claims
	must(t, claims.allowBatches(t.Context()))
	var group []*write
	for i := range minBatch + 1 {
		msg := fenced{subject: fmt.Sprint(claims.prefix, "k", i%minBatch), data: fmt.Append(nil, i)}
		group = append(group, &write{msg: msg, done: make(chan struct{}, 1)})
	}
	claims.commit(group[:minBatch], claims.newBatch())
	for i, w := range group[:minBatch] {
		value, at, err := claims.Get(t.Context(), fmt.Sprint("k", i))
		if must(t, errors.Join(w.err, err)); string(value) != fmt.Sprint(i) || at != w.at {
			t.Errorf("key %d was acknowledged at %d, and has %s at %d", i, w.at, value, at)
		}
		<-w.done
		w.msg.expected = at
	}
	group[minBatch].msg.expected = group[0].at
	claims.commit(group, claims.newBatch())
	for i, w := range group {
		if lost := errors.Is(explain("", w.err), ErrConflict); lost != (i == minBatch) {
			t.Errorf("swap %d got %v", i, w.err)
		}
	}
}
