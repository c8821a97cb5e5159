package erasure

import (
	"testing"
	"time"

	"github.com/muster/muster/domain"
)

// BenchmarkUnused is all that the feed, the player index and erasure add to a command where none of them is used.
func BenchmarkUnused(b *testing.B) {
	var list List
	request, now := domain.Request{Command: domain.Ready{Player: "ana"}}, time.Now()
	for b.Loop() {
		if err := list.Command("eu-1", now, &request); err != nil {
			b.Fatal(err)
		}
	}
}
