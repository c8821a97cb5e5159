package store

import (
	"testing"

	"github.com/nats-io/nats.go"
)

func TestOnlyAnAcknowledgementWithASequenceCountsAsStored(t *testing.T) {
	for reply, want := range map[string]Sequence{
		`{"stream":"log","seq":7}`:                        7,
		`{"stream":"log","domain":"hub","seq":8}`:         8,
		`{"stream":"log","seq":9,"batch":"a","count":16}`: 9,
		`{"stream":"log","seq":0}`:                        0,
		`{"error":{"code":400},"stream":"log","seq":7}`:   0,
		`{"stream":"log","seq":7`:                         0,
		`7`:                                               0,
		``:                                                0,
	} {
		if got, err := acknowledged(&nats.Msg{Data: []byte(reply)}, nil); got != want || (err == nil) != (want != 0) {
			t.Errorf("%s gives %d and %v, want %d", reply, got, err, want)
		}
	}
}
