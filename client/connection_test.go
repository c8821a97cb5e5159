package client_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/bus"
	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
)

// cable is a dialer whose connection a test can cut, and keep from coming back.
type cable struct {
	unplugged atomic.Bool
	conn      atomic.Pointer[net.Conn]
}

func (c *cable) Dial(network, address string) (net.Conn, error) {
	if c.unplugged.Load() {
		return nil, errors.New("the cable is unplugged")
	}
	conn, err := net.Dial(network, address)
	c.conn.Store(&conn)
	return conn, err
}

func (c *cable) cut() { _ = (*c.conn.Load()).Close() }

// callersClient is on a connection with the library's own defaults, which keeps what is sent while it reconnects.
func (s *service) callersClient(t *testing.T, options client.Options) (*client.Client, *cable) {
	link := new(cable)
	conn, err := nats.Connect(s.server.URL(), nats.SetCustomDialer(link), nats.MaxReconnects(-1), nats.ReconnectWait(often))
	check(t, err)
	t.Cleanup(conn.Close)
	c, err := client.New(conn, options)
	check(t, err)
	return c, link
}

func TestACommandWhoseCallerGaveUpDoesNotRunAfterAReconnect(t *testing.T) {
	s := startService(t)
	s.openLobby(t)
	c, link := s.callersClient(t, client.Options{})
	down := c.Conn().StatusChanged(nats.RECONNECTING)
	link.unplugged.Store(true)
	link.cut()
	<-down
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := c.Send(ctx, lobby, domain.Join{Player: "late"})
	if !errors.Is(err, client.ErrNoAnswer) {
		t.Errorf("got %v", err)
	}
	link.unplugged.Store(false)
	if reply := send(t, c, domain.Keepalive{}); reply.Revision != 4 {
		t.Errorf("the next command has revision %d, so the abandoned one ran", reply.Revision)
	}
}

// The responder is the test's own, so that the connection breaks exactly between a request and its reply.
func TestARequestThatADisconnectCutsShortHasAnUnknownOutcome(t *testing.T) {
	s := startService(t)
	c, link := s.callersClient(t, client.Options{Namespace: "cut", Timeout: time.Second, AttemptTimeout: patience})
	var requests atomic.Int32
	responder := s.client(t, client.Options{}).Conn()
	_, err := responder.Subscribe("cut.cmd.*", func(msg *nats.Msg) {
		if requests.Add(1) == 1 {
			link.cut()
			return
		}
		_ = msg.Respond([]byte(`{"ok":false,"error":{"code":"overloaded","message":"later"}}`))
	})
	check(t, errors.Join(err, responder.Flush()))
	_, err = c.Send(t.Context(), lobby, domain.Create{})
	wantRefusal(t, err, domain.CodeUnavailable)
}

// restricted returns a client whose credentials may not subscribe to some subjects, of a service that has one lobby.
func restricted(t *testing.T, options client.Options, denied ...string) *client.Client {
	t.Parallel()
	engine, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true,
		Users: []*server.User{
			{Username: "service", Password: "p"},
			{Username: "limited", Password: "p", Permissions: &server.Permissions{Subscribe: &server.SubjectPermission{Deny: denied}}},
		},
	})
	check(t, err)
	engine.Start()
	t.Cleanup(engine.Shutdown)
	if !engine.ReadyForConnections(patience) {
		t.Fatal("the server did not start")
	}
	conn, err := nats.Connect(engine.ClientURL(), nats.UserInfo("service", "p"))
	check(t, err)
	t.Cleanup(conn.Close)
	running, err := bus.Start(t.Context(), conn, bus.Config{Embedded: true, MaxStore: 1 << 20})
	check(t, err)
	t.Cleanup(func() { check(t, running.Stop(context.Background())) })
	_, err = conn.Request("muster.cmd."+lobby, []byte(`{"type":"create"}`), patience)
	check(t, err)
	c, err := client.Connect(t.Context(), engine.ClientURL(), options,
		nats.UserInfo("limited", "p"), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	check(t, err)
	t.Cleanup(c.Close)
	return c
}

func TestEachWatchWhoseSubscriptionIsRefusedSaysSo(t *testing.T) {
	c := restricted(t, client.Options{Refresh: often}, "muster.view.*.roster", "muster.view.*.countdown")
	ctx, failures := bounded(t), make(chan error)
	go func() { failures <- firstError(c.WatchRoster(ctx, lobby)) }()
	go func() { failures <- firstError(c.WatchCountdown(ctx, lobby)) }()
	wantRefusal(t, <-failures, domain.CodeUnauthorized)
	wantRefusal(t, <-failures, domain.CodeUnauthorized)
	step(t, c.WatchLobby(ctx, lobby)).next()
}

func TestCredentialsThatMayNotReadRepliesAreNamedAsTheCause(t *testing.T) {
	c := restricted(t, client.Options{Timeout: time.Second}, "_INBOX.>")
	if _, err := c.Info(t.Context()); !strings.Contains(fmt.Sprint(err), "may not subscribe to _INBOX.") {
		t.Errorf("got %v", err)
	}
}
