package client_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"iter"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/bus"
	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/embedded"
)

const (
	lobby    = "eu-1"
	patience = 2 * time.Minute
	// never keeps the periodic refresh from hiding a fault in the other ways that a watch heals.
	never = time.Hour
	often = 10 * time.Millisecond
)

type fakeClock struct{ *clockwork.FakeClock }

func (c fakeClock) AfterFunc(d time.Duration, f func()) bus.Timer { return c.FakeClock.AfterFunc(d, f) }

// service is a real one, in this process.
type service struct {
	options embedded.Options
	clock   bus.Clock
	server  *embedded.Server
	conn    *nats.Conn
	bus     *bus.Service
}

func (s *service) start() (err error) {
	if s.server, err = embedded.Start(s.options); err != nil {
		return err
	}
	s.options.Listen = strings.TrimPrefix(s.server.URL(), "nats://")
	return s.startBus()
}

func (s *service) startBus() (err error) {
	if s.conn, err = s.server.Connect(nats.CustomInboxPrefix(access.ServiceInbox("muster"))); err != nil {
		return err
	}
	s.bus, err = bus.Start(context.Background(), s.conn, bus.Config{Embedded: true, Clock: s.clock, Version: "test"})
	return err
}

func (s *service) stopBus() error {
	running := s.bus
	if s.bus = nil; running == nil {
		return nil
	}
	defer s.conn.Close()
	return running.Stop(context.Background())
}

func (s *service) stop() error {
	defer s.server.Shutdown()
	return s.stopBus()
}

func newService(dir string) *service {
	return &service{options: embedded.Options{Listen: "127.0.0.1:0", Dir: dir, Sync: time.Minute}}
}

func startService(t *testing.T, configure ...func(*service)) *service {
	t.Helper()
	t.Parallel()
	s := newService(t.TempDir())
	for _, f := range configure {
		f(s)
	}
	check(t, s.start())
	t.Cleanup(func() { check(t, s.stop()) })
	return s
}

func (s *service) client(t *testing.T, options client.Options, natsOptions ...nats.Option) *client.Client {
	t.Helper()
	c, err := client.Connect(t.Context(), s.server.URL(), options, natsOptions...)
	check(t, err)
	t.Cleanup(c.Close)
	return c
}

// openLobby returns a client of a lobby where ana, whose UI is ready, is on team 0, at revision 3.
func (s *service) openLobby(t *testing.T) *client.Client {
	t.Helper()
	c := s.client(t, client.Options{})
	send(t, c, domain.Create{}, domain.Join{Player: "ana"}, domain.UIReady{Player: "ana"})
	return c
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func send(t *testing.T, c *client.Client, commands ...domain.Command) (last client.Reply) {
	t.Helper()
	for _, command := range commands {
		var err error
		last, err = c.Send(t.Context(), lobby, command)
		check(t, err)
	}
	return last
}

func assign(player domain.PlayerID, team int) domain.Command {
	return domain.AssignTeam{Player: player, Team: domain.TeamIndex(team)}
}

func wantRefusal(t *testing.T, err error, code domain.Code) {
	t.Helper()
	if refusal, ok := errors.AsType[*domain.Refusal](err); !ok || refusal.Code != code {
		t.Fatalf("got the error %v, want the refusal %s", err, code)
	}
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func collect[T any](t *testing.T, seq iter.Seq2[T, error]) (all []T) {
	t.Helper()
	for value, err := range seq {
		check(t, err)
		all = append(all, value)
	}
	return all
}

func firstError[T any](seq iter.Seq2[T, error]) error {
	for _, err := range seq {
		if err != nil {
			return err
		}
	}
	return nil
}

// stepper takes one value at a time. In between, the iterator waits as it does for a slow loop.
type stepper[T any] struct {
	t    *testing.T
	pull func() (T, error, bool)
}

func step[T any](t *testing.T, seq iter.Seq2[T, error]) stepper[T] {
	pull, stop := iter.Pull2(seq)
	t.Cleanup(stop)
	return stepper[T]{t: t, pull: pull}
}

func (s stepper[T]) next() T {
	s.t.Helper()
	value, err, ok := s.pull()
	if check(s.t, err); !ok {
		s.t.Fatal("the iterator has ended")
	}
	return value
}

func (s stepper[T]) ends() {
	s.t.Helper()
	if value, err, ok := s.pull(); ok {
		s.t.Fatalf("got %+v and the error %v, want the end", value, err)
	}
}

// lossyNetwork stands between a client and the real server, and loses the messages that it is told to.
type lossyNetwork struct {
	loses atomic.Pointer[func(subject string) bool]
}

func (s *service) lossyClient(t *testing.T, options client.Options) (*client.Client, *lossyNetwork) {
	t.Helper()
	network := new(lossyNetwork)
	return s.client(t, options, nats.SetCustomDialer(network)), network
}

// lose runs f while c gets nothing that is published under prefix.
func (n *lossyNetwork) lose(t *testing.T, c *client.Client, prefix string, f func()) {
	t.Helper()
	check(t, c.Conn().Flush())
	n.loses.Store(new(func(subject string) bool { return strings.HasPrefix(subject, prefix) }))
	f()
	check(t, c.Conn().Flush())
	n.loses.Store(nil)
}

func (n *lossyNetwork) Dial(network, address string) (net.Conn, error) {
	conn, err := net.Dial(network, address)
	if err != nil {
		return nil, err
	}
	return &lossyConn{Conn: conn, network: n, in: bufio.NewReader(conn)}, nil
}

type lossyConn struct {
	net.Conn
	network *lossyNetwork
	in      *bufio.Reader
	frame   []byte
}

func (c *lossyConn) Read(p []byte) (int, error) {
	for len(c.frame) == 0 {
		line, err := c.in.ReadString('\n')
		if err != nil {
			return 0, err
		}
		c.frame = []byte(line)
		if words := strings.Fields(line); words[0] == "MSG" || words[0] == "HMSG" {
			size, _ := strconv.Atoi(words[len(words)-1])
			c.frame = append(c.frame, make([]byte, size+len("\r\n"))...)
			if _, err := io.ReadFull(c.in, c.frame[len(line):]); err != nil {
				return 0, err
			}
			if loses := c.network.loses.Load(); loses != nil && (*loses)(words[1]) {
				c.frame = nil
			}
		}
	}
	n := copy(p, c.frame)
	c.frame = c.frame[n:]
	return n, nil
}
