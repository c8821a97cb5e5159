package heap

import "testing"

func TestTheCollectorRestsOnlyWithALargeHeapThatHasHeadroom(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct {
		live, used uint64
		resting    bool
		want       int
	}{
		{0, 0, false, 400},
		{48 * mib, 50 * mib, true, 100},
		{1000 * mib, 1100 * mib, false, 40},
		{1000 * mib, 1100 * mib, true, collectorOff},
		{1000 * mib, 1400 * mib, true, 40},
	} {
		if got := collectorPercent(c.live, c.used, c.resting); got != c.want {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}
