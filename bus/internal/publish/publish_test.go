package publish

import (
	"testing"
	"time"
)

func TestTheGapBetweenViewsGrowsWithTheLoad(t *testing.T) {
	for running, want := range map[int]time.Duration{31: 0, 32: 10 * time.Millisecond, 250: 50 * time.Millisecond, 5000: 100 * time.Millisecond} {
		config := Config{Running: func() int { return running }}
		if got := config.viewGap(); got != want {
			t.Errorf("with %d lobbies running the gap is %s, want %s", running, got, want)
		}
	}
}
