//go:build e2e

package store

import (
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/internal/testkit/testcluster"
	"github.com/muster/muster/internal/testkit/testwait"
)

// appendRate returns how many records a second some writers store, each with one append in flight.
func appendRate(b *testing.B, s *Store, writers int) float64 {
	const turn = 1500 * time.Millisecond
	var stored atomic.Int64
	var running sync.WaitGroup
	began := time.Now()
	for i := range writers {
		running.Go(func() {
			entry := Entry{Key: fmt.Sprint(rand.Text(), i), Data: make([]byte, 400)}
			stream := s.StreamOf(protocol.Bucket(entry.Key))
			for at, err := Sequence(0), error(nil); time.Since(began) < turn; stored.Add(1) {
				if at, err = stream.Append(b.Context(), entry, at); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	running.Wait()
	return float64(stored.Load()) / time.Since(began).Seconds()
}

// BenchmarkGroupCommitWithThreeReplicas compares single appends with groups, in turns, on a cluster that syncs each write.
func BenchmarkGroupCommitWithThreeReplicas(b *testing.B) {
	cluster := testcluster.Start(b)
	var single, grouped *Store
	for _, s := range []**Store{&single, &grouped} {
		nc := cluster.Connect(cluster.ServiceURL())
		testwait.Succeeds(b, "the store opens", func() (err error) {
			*s, err = Open(b.Context(), nc, Config{Namespace: "muster", Retention: time.Hour})
			return err
		})
		b.Cleanup((*s).Close)
	}
	for _, stream := range grouped.streams {
		stream.commitInGroups(stream.store)
	}
	for _, writers := range []int{64, 512} {
		b.Run(fmt.Sprint("writers=", writers), func(b *testing.B) {
			var singly, inGroups float64
			for b.Loop() {
				singly, inGroups = singly+appendRate(b, single, writers), inGroups+appendRate(b, grouped, writers)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(singly/float64(b.N), "single/s")
			b.ReportMetric(inGroups/float64(b.N), "grouped/s")
		})
	}
}
