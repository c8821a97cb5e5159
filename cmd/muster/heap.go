package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Go lets a heap double between collections. For a service that is too often while it is small, since each command
// makes garbage, and too much memory once it holds many lobbies.
const (
	leastHeadroom = 48 << 20
	leastPercent  = 40
)

// paceCollector gives the heap a headroom that suits its size, until ctx ends. GOGC turns it off.
func paceCollector(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for present := 0; ; {
		metrics.Read(live)
		if percent := collectorPercent(live[0].Value.Uint64()); percent != present {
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

func collectorPercent(liveBytes uint64) int {
	const smallest = leastHeadroom / 4 // A heap that grows quickly from nothing must not overshoot by much.
	return max(leastPercent, int(100*leastHeadroom/max(liveBytes, smallest)))
}
