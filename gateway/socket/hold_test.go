package socket

import (
	"io"
	"net"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/muster/muster/bus/watch"
)

// countedConn counts the writes to a peer who takes everything.
type countedConn struct {
	net.Conn
	writes atomic.Int32
}

func (c *countedConn) Write(data []byte) (int, error) {
	c.writes.Add(1)
	return io.Discard.Write(data)
}

func TestAPatchWaitsOnlyForItsReplyOrUnderLoadAndNeverLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn := new(countedConn)
		s := &session{server: new(Server), link: &link{Conn: conn, descriptor: noDescriptor, drained: func() {}}, bounds: playerBounds}
		k := s.newSink("eu-1")
		patch := func(own bool) { k.Take(&watch.Update{Frames: []watch.Frame{{Data: []byte("{}")}}, Own: own}) }
		expect := func(writes int32, when string) {
			t.Helper()
			if synctest.Wait(); conn.writes.Swap(0) != writes {
				t.Errorf("%s, there were not %d writes", when, writes)
			}
		}
		for range 2 {
			patch(false)
			expect(1, "with no load")
		}
		s.answering.Store(1)
		patch(true)
		expect(0, "before the sender's reply")
		s.send([]byte("{}"))
		expect(1, "with the sender's reply")

		time.Sleep(time.Second)
		for range busyUpdates {
			s.server.holder.countUpdate(time.Now())
		}
		patch(false)
		expect(1, "in a quiet lobby under load")
		patch(false)
		time.Sleep(20 * time.Millisecond)
		patch(false)
		expect(0, "in a busy lobby under load")
		time.Sleep(5 * time.Millisecond)
		expect(1, "25 ms later")

		relay := func() { k.Take(&watch.Update{Frames: []watch.Frame{{Data: []byte("{}")}}, Lossy: true}) }
		relay()
		relay()
		expect(0, "for relays in a busy lobby under load")
		time.Sleep(25 * time.Millisecond)
		expect(1, "25 ms after the relays")
		time.Sleep(time.Second)
		for range 2 {
			relay()
			expect(1, "for a relay with no load")
		}
	})
}
