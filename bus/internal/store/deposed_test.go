//go:build e2e && unix

package store

import (
	"errors"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/muster/muster/internal/testcluster"
	"github.com/muster/muster/internal/wire"
)

func eventually(t *testing.T, try func() error) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if err := try(); err == nil || time.Now().After(deadline) {
			must(t, err)
			return
		}
	}
}

func openOn(t *testing.T, cluster *testcluster.Cluster, urls string) (s *Store) {
	t.Helper()
	nc := cluster.Connect(urls)
	eventually(t, func() (err error) {
		s, err = Open(t.Context(), nc, Config{Namespace: "muster", Retention: time.Hour})
		return err
	})
	t.Cleanup(s.Close)
	return s
}

// A server that was frozen answers the requests that waited for it before it learns that it no longer leads.
func TestALeaderThatWakesAfterAnElectionHidesNoRecord(t *testing.T) {
	cluster, lobbysBucket := testcluster.Start(t), wire.Bucket("l")
	urls := strings.Split(cluster.ServiceURL(), ",")
	name := openOn(t, cluster, urls[0]).StreamOf(lobbysBucket).name
	leader := cluster.Leader(name)
	reader := openOn(t, cluster, urls[leader]).StreamOf(lobbysBucket)
	writer := openOn(t, cluster, urls[(leader+1)%len(urls)]).StreamOf(lobbysBucket)

	cluster.Signal(leader, syscall.SIGSTOP)
	eventually(t, func() error {
		_, err := writer.Append(t.Context(), Entry{Lobby: "l", Data: []byte("1")}, 0)
		if errors.Is(err, ErrConflict) { // An earlier try has landed.
			return nil
		}
		return err
	})
	var readers sync.WaitGroup
	for range 200 {
		readers.Go(func() {
			if got, err := scanned(t, reader); err == nil && got != "[1]" {
				t.Errorf("got %s and no error, want [1]", got)
			}
		})
	}
	time.Sleep(100 * time.Millisecond) // The requests reach the frozen server's socket.
	cluster.Signal(leader, syscall.SIGCONT)
	readers.Wait()
	eventually(t, func() error {
		got, err := scanned(t, reader)
		if err == nil && got != "[1]" {
			t.Errorf("at last got %s, want [1]", got)
		}
		return err
	})
}
