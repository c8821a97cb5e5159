package engine

import (
	"testing"

	"github.com/muster/muster/bus/internal/checkpoint"
	"github.com/muster/muster/bus/internal/store"
)

func TestABucketWhereNothingHappensKeepsUpWithItsStream(t *testing.T) {
	r := newRig(t)
	const busy Key = "game~busy"
	quiet := (busy.Bucket() + 1) % 256
	positionsAfter := func(records int) [2]store.Sequence {
		for range records {
			r.need(busy, order{Add: 1})
		}
		r.checkpoint(staleness.slowsTakeover)
		found, err := checkpoint.Read(t.Context(), r.store.Meta, []int{quiet, busy.Bucket()})
		must(t, err)
		return [2]store.Sequence{found[quiet].Position, found[busy.Bucket()].Position}
	}
	// The busy bucket has an aggregate to save, so it may lag by 256 records more.
	for _, step := range []struct {
		records int
		want    [2]store.Sequence
	}{{999, [2]store.Sequence{0, 0}}, {1, [2]store.Sequence{1000, 0}}, {256, [2]store.Sequence{1000, 1256}}} {
		if got := positionsAfter(step.records); got != step.want {
			t.Errorf("after %d more records the checkpoints are at %v, want %v", step.records, got, step.want)
		}
	}
}
