//go:build e2e && unix

package faults

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/testkit/testcluster"
	"github.com/muster/muster/internal/testkit/testservice"
)

// BenchmarkQuickJoins has 2,048 parties quick-join lobbies of 8 that have the same attributes, with 512 requests in flight.
func BenchmarkQuickJoins(b *testing.B) {
	b.Run("one-node", func(b *testing.B) { timeQuickJoins(b, testservice.Start(b).URL, func() int { return 0 }) })
	for _, count := range []int{4, 12} {
		b.Run(fmt.Sprint("workers=", count), func(b *testing.B) {
			cluster := testcluster.Start(b)
			workers := make([]*testservice.Service, count)
			for i := range workers {
				workers[i] = testservice.Start(b, "--nats", cluster.ServiceURL())
			}
			awaitShares(b, workers...)
			timeQuickJoins(b, cluster.URL(access.Game), cluster.Messages)
		})
	}
}

func timeQuickJoins(b *testing.B, url string, messages func() int) {
	for _, size := range []int{1, 2} {
		b.Run(fmt.Sprint("party=", size), func(b *testing.B) { timeParties(b, url, size, messages) })
	}
}

func timeParties(b *testing.B, url string, size int, messages func() int) {
	const parties, seats = 2048, 8
	c, before := newCaller(b, url), messages()
	c.retryAfter(patience)
	var mu sync.Mutex
	lobbies := map[string]bool{}
	for b.Loop() {
		inParallel(parties, 512, func(int) {
			joins := make([]string, size)
			for i := range joins {
				joins[i] = fmt.Sprintf(`{"player":"p%d"}`, lastID.Add(1))
			}
			a := c.need(b, "api.lobbies.quick_join", `{"id":"q%d","players":[%s],"create":{"settings":{"max_players":%d}}}`,
				lastID.Add(1), strings.Join(joins, ","), seats)
			mu.Lock()
			defer mu.Unlock()
			lobbies[a.Lobby] = true
		})
	}
	if len(lobbies) != b.N*parties*size/seats {
		b.Errorf("%d players sit in %d lobbies", b.N*parties*size, len(lobbies))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.N*parties)/b.Elapsed().Seconds(), "joins/s")
	b.ReportMetric(float64(messages()-before)/float64(b.N*parties), "messages/join")
}
