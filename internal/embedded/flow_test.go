package embedded

import (
	"bufio"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// flood is enough 1 MiB messages to pass maxPending.
const flood = maxPending>>20 + 32

func TestASubscriberThatStopsReadingHoldsUpNobody(t *testing.T) {
	s := start(t, Options{Listen: anyPort})
	stuck := must(net.Dial("tcp", s.engine.Addr().String()))(t)
	defer func() { _ = stuck.Close() }()
	must(io.WriteString(stuck, "CONNECT {}\r\nSUB muster.view.> 1\r\nPING\r\n"))(t)
	for lines := bufio.NewReader(stuck); !strings.HasPrefix(must(lines.ReadString('\n'))(t), "PONG"); {
		continue
	}
	reader := client(t, s.URL())
	views := must(reader.SubscribeSync("muster.view.>"))(t)
	check(t, reader.Flush())

	publisher, view := service(t, s), make([]byte, 1<<20)
	for range flood {
		check(t, publisher.Publish("muster.view.a.roster", view))
		must(views.NextMsg(patience))(t)
	}
	if stalls := must(s.engine.Varz(&server.VarzOptions{}))(t).StalledClients; stalls != 0 {
		t.Errorf("the publisher was stalled %d times", stalls)
	}
}

// heldPipe is an in-process connection whose reading stops while hold is locked,
// as when the service is starved of CPU.
type heldPipe struct {
	net.Conn
	engine *server.Server
	hold   sync.Mutex
}

func (p *heldPipe) InProcessConn() (conn net.Conn, err error) {
	p.Conn, err = p.engine.InProcessConn()
	return p, err
}

func (p *heldPipe) Read(b []byte) (int, error) {
	n, err := p.Conn.Read(b)
	p.hold.Lock()
	defer p.hold.Unlock()
	return n, err
}

func TestAFloodDoesNotCutTheServiceOff(t *testing.T) {
	s := start(t, Options{Listen: anyPort, Sync: time.Minute})
	pipe := &heldPipe{engine: s.engine}
	conn := service(t, s, nats.InProcessServer(pipe), nats.NoReconnect())
	commands := must(conn.SubscribeSync("muster.cmd.*"))(t)
	check(t, commands.SetPendingLimits(-1, -1))
	js, _ := openLog(t, conn)

	sender, command := client(t, s.URL()), make([]byte, 1<<20)
	func() {
		pipe.hold.Lock()
		defer pipe.hold.Unlock()
		for range flood {
			check(t, sender.Publish("muster.cmd.a", command))
		}
		check(t, sender.FlushTimeout(patience))
	}()

	must(js.Publish(t.Context(), "_muster.log.1.a", nil))(t)
	if got, _, err := commands.Pending(); err != nil || got == 0 || got >= flood {
		t.Errorf("%d of %d commands arrived (%v); want some shed", got, flood, err)
	}
}
