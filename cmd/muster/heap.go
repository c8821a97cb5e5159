package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Go lets a heap double between collections, and collects every two minutes regardless. For a service the first is
// too often while it is small and too much memory once it holds many lobbies, and the second is most of its idle CPU.
const (
	leastHeadroom = 48 << 20
	leastPercent  = 40
	idleBytes     = 1 << 20 // the most that is allocated in a second of rest
	collectorOff  = -1
)

// paceCollector suits the collector to the heap once a second, until ctx ends. Setting GOGC turns it off.
func paceCollector(ctx context.Context) {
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

// collectorPercent takes the bytes that the last collection kept, and those in use now.
func collectorPercent(live, used uint64, resting bool) int {
	const smallest = leastHeadroom / 4 // A heap that grows quickly from nothing must not overshoot by much.
	percent := max(leastPercent, 100*leastHeadroom/max(live, smallest))
	// A small heap is cheap to collect, and a burst could multiply it before the collector is back on.
	if resting && percent == leastPercent && used < live+live*percent/100 {
		return collectorOff
	}
	return int(percent)
}
