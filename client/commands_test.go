package client_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/access"
)

func TestACommandCarriesItsOptions(t *testing.T) {
	c := startService(t).client(t, client.Options{Source: "arena-7"})
	created := send(t, c, domain.Create{})
	if id, err := uuid.Parse(created.ID); err != nil || id.Version() != 7 {
		t.Errorf("the id is %q, want a UUIDv7", created.ID)
	}
	options := []client.SendOption{client.WithID("j1"), client.By("ana"), client.ExpectRevision(1)}
	for _, duplicate := range []bool{false, true} {
		reply, err := c.Send(t.Context(), lobby, domain.Join{Player: "ana"}, options...)
		check(t, err)
		if joined, _ := reply.Events[0].(domain.PlayerJoined); joined.Player != "ana" || reply.Revision != 2 || reply.Duplicate != duplicate {
			t.Errorf("got %+v, want ana's join at revision 2, with Duplicate %t", reply, duplicate)
		}
	}
	if got := collect(t, c.History(t.Context(), lobby, 1))[0].Command; got.ID != "j1" || got.By != "ana" || got.Source != "arena-7" {
		t.Errorf("the stored command is %+v", got)
	}
	reply, err := c.Send(t.Context(), lobby, domain.Join{Player: "bo"}, client.ExpectRevision(1))
	if wantRefusal(t, err, domain.CodeRevisionConflict); reply.Revision != 3 {
		t.Errorf("the refusal has revision %d, want 3", reply.Revision)
	}
}

func TestWhatCannotBeSentIsRefused(t *testing.T) {
	c := startService(t).openLobby(t)
	for _, id := range []domain.LobbyID{"", "a.b", "*", "a b\r\nPUB x 0", domain.LobbyID(strings.Repeat("x", 5000))} {
		_, err := c.Send(t.Context(), id, domain.Create{})
		wantRefusal(t, err, domain.CodeInvalidCommand)
		_, err = c.Roster(t.Context(), id)
		wantRefusal(t, err, domain.CodeInvalidCommand)
		wantRefusal(t, firstError(c.WatchRoster(t.Context(), id)), domain.CodeInvalidCommand)
	}
	_, err := c.Send(t.Context(), lobby, domain.Close{}, client.By(""))
	wantRefusal(t, err, domain.CodeInvalidCommand)
	_, err = c.Send(t.Context(), lobby, nil)
	wantRefusal(t, err, domain.CodeInvalidCommand)
	_, err = c.Send(t.Context(), lobby, domain.Join{Player: "bo", Name: strings.Repeat("x", 9<<20)})
	wantRefusal(t, err, domain.CodeTooLarge)
	if reply := send(t, c, domain.Keepalive{}); reply.Revision != 4 {
		t.Errorf("the next command has revision %d, want 4", reply.Revision)
	}
}

func TestACommandWhoseReplyIsLostRunsOnce(t *testing.T) {
	s := startService(t)
	s.openLobby(t)
	c, network := s.lossyClient(t, client.Options{AttemptTimeout: 50 * time.Millisecond})
	var replies atomic.Int32
	network.loses.Store(new(func(string) bool { return replies.Add(1)%2 == 1 }))
	if reply := send(t, c, domain.Join{Player: "bo"}); !reply.Duplicate || reply.Revision != 4 {
		t.Errorf("got %+v, want the duplicate of revision 4", reply)
	}
	_, err := c.SendJSON(t.Context(), lobby, []byte(`{"type": "toggle_ready", "player": "bo"}`))
	check(t, err)
	if records := collect(t, c.History(t.Context(), lobby, 0)); len(records) != 5 {
		t.Errorf("the lobby has %d records, want 5", len(records))
	}
}

func TestACommandWaitsForTheServiceToReturn(t *testing.T) {
	s := startService(t)
	s.openLobby(t)
	c, network := s.lossyClient(t, client.Options{})
	check(t, s.stopBus())
	unanswered, done := make(chan bool, 1), make(chan error)
	network.loses.Store(new(func(string) bool {
		select {
		case unanswered <- true:
		default:
		}
		return false
	}))
	go func() {
		_, err := c.Send(t.Context(), lobby, domain.Join{Player: "bo"})
		done <- err
	}()
	<-unanswered
	check(t, s.startBus())
	check(t, <-done)
}

func TestGivingUpSaysWhyAndKeepsTheID(t *testing.T) {
	c := startService(t).client(t, client.Options{Namespace: "elsewhere", Timeout: 300 * time.Millisecond})
	reply, err := c.Send(t.Context(), lobby, domain.Create{})
	wantRefusal(t, err, domain.CodeUnavailable)
	if !errors.Is(err, client.ErrNoAnswer) || !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "elsewhere") || reply.ID == "" {
		t.Errorf("got %+v and %v", reply, err)
	}
}

// The service is busy only under a load, so a responder of the test's own gives those answers.
func TestBusyAnswersAreRetriedWithTheSameBytes(t *testing.T) {
	c := startService(t).client(t, client.Options{Namespace: "busy"})
	codes, bodies := []string{"overloaded", "unavailable", "storage_full"}, make(chan string, 10)
	_, err := c.Conn().Subscribe("busy.cmd.*", func(msg *nats.Msg) {
		bodies <- string(msg.Data)
		_ = msg.Respond(fmt.Appendf(nil, `{"ok":false,"error":{"code":%q,"message":"later"}}`, codes[len(bodies)-1]))
	})
	check(t, err)
	_, err = c.Send(t.Context(), lobby, domain.Create{})
	wantRefusal(t, err, domain.CodeStorageFull)
	if a, b, c := <-bodies, <-bodies, <-bodies; a != b || b != c {
		t.Errorf("the attempts differ:\n%s\n%s\n%s", a, b, c)
	}
}

func TestARoleThatMayNotSendIsUnauthorized(t *testing.T) {
	s := startService(t, func(s *service) {
		s.options.Tokens = access.NewKeyring(access.Tokens{Observer: "just-looking-0123456789"})
	})
	c := s.client(t, client.Options{AttemptTimeout: 50 * time.Millisecond},
		nats.Token("just-looking-0123456789"), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	_, err := c.Send(t.Context(), lobby, domain.Create{})
	wantRefusal(t, err, domain.CodeUnauthorized)
}

func TestARefusedSubscriptionDoesNotMakeACommandUnauthorized(t *testing.T) {
	s := startService(t, func(s *service) { s.options.Tokens = access.NewKeyring(access.Tokens{Game: "game-server-0123456789"}) })
	c := s.client(t, client.Options{Timeout: 50 * time.Millisecond},
		nats.Token("game-server-0123456789"), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	_, err := c.Conn().SubscribeSync("muster.cmd." + lobby)
	check(t, errors.Join(err, c.Conn().Flush(), s.stopBus()))
	_, err = c.Send(t.Context(), lobby, domain.Create{})
	wantRefusal(t, err, domain.CodeUnavailable)
}

func TestBadOptionsAreErrors(t *testing.T) {
	conn := startService(t).client(t, client.Options{}).Conn()
	for _, options := range []client.Options{{Namespace: "a.b"}, {Namespace: "*"}, {Refresh: -1}} {
		if _, err := client.New(conn, options); err == nil {
			t.Errorf("%+v is accepted", options)
		}
	}
}
