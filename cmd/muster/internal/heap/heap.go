// Package heap tunes Go's garbage collector to the size of the heap.
//
// No fixed GOGC suits both ends. A low one collects a small heap so often that commands cost more, and the default
// takes too much memory for many idle lobbies: compare muster bench with GOGC=40, and muster bench idle with GOGC=100.
// Go also collects every two minutes, which is most of an idle service's CPU.
// GOMEMLIMIT is no substitute, because it needs a size that only the operator knows.
package heap

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	leastHeadroom = 48 << 20 // bytes that the heap may always grow by between collections
	leastPercent  = 40       // the GOGC of a large heap
	idleBytes     = 1 << 20  // the most that is allocated in a second of rest
	collectorOff  = -1
)

// Pace adjusts the collector once a second, until ctx ends. It does nothing if GOGC is set.
func Pace(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	var present int
	for allocated := uint64(0); ; {
		metrics.Read(samples)
		resting := allocated > 0 && samples[2].Value.Uint64()-allocated < idleBytes
		allocated = samples[2].Value.Uint64()
		if percent := collectorPercent(samples[0].Value.Uint64(), samples[1].Value.Uint64(), resting); percent != present {
			present = percent
			debug.SetGCPercent(percent)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// collectorPercent returns the GOGC for a heap of which the last collection kept live bytes, and used bytes are in use now.
func collectorPercent(live, used uint64, resting bool) int {
	const smallest = leastHeadroom / 4 // A heap that grows quickly from nothing must not overshoot by much.
	percent := max(leastPercent, 100*leastHeadroom/max(live, smallest))
	// A small heap is cheap to collect, and a burst could multiply it before the collector is back on.
	if resting && percent == leastPercent && used < live+live*percent/100 {
		return collectorOff
	}
	return int(percent)
}
