package client_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
)

func TestAViewComesNowAndAtEachChangeUntilTheClose(t *testing.T) {
	c := startService(t).openLobby(t)
	rosters := step(t, c.WatchRoster(bounded(t), lobby))
	for i, player := range []domain.PlayerID{"bo", "cy", "di"} {
		if got := rosters.next(); len(got.View.Players) != i+1 {
			t.Fatalf("got %+v, want %d players", got, i+1)
		}
		send(t, c, domain.Join{Player: player})
	}
	rosters.next()
	send(t, c, domain.Close{})
	for _, err, more := rosters.pull(); more; _, err, more = rosters.pull() {
		check(t, err)
	}
	if got := collect(t, c.WatchCountdown(bounded(t), lobby)); len(got) != 1 || got[0].View.Phase != domain.PhaseClosed {
		t.Errorf("a closed lobby gives %+v", got)
	}
}

func TestACountdownTicksAtOneRevision(t *testing.T) {
	clock := fakeClock{clockwork.NewFakeClockAt(time.Now().Truncate(time.Second))}
	s := startService(t, func(s *service) { s.clock = clock })
	send(t, s.openLobby(t), domain.Start{})
	countdowns := step(t, s.client(t, client.Options{Refresh: time.Millisecond}).WatchCountdown(bounded(t), lobby))
	for want := 6; want > 0; want-- {
		if got := countdowns.next(); got.Revision != 4 || got.View.SpawnDelay != want {
			t.Fatalf("got %+v, want %d s at revision 4", got, want)
		}
		clock.Advance(time.Second)
	}
	for got := countdowns.next(); !got.View.CanSpawn; got = countdowns.next() {
		if got.View.SpawnDelay != 0 {
			t.Fatalf("got %+v after the deadline", got)
		}
	}
}

func TestAnOlderViewIsDropped(t *testing.T) {
	s := startService(t)
	c, watcher := s.openLobby(t), s.client(t, client.Options{Refresh: never})
	old, err := c.GetJSON(t.Context(), lobby, "roster", nil)
	check(t, err)
	send(t, c, domain.Join{Player: "bo"})
	rosters := step(t, watcher.WatchRoster(bounded(t), lobby))
	rosters.next()
	check(t, c.Conn().Publish("muster.view.eu-1.roster", old))
	send(t, c, domain.Join{Player: "cy"})
	if got := rosters.next(); got.Revision != 5 {
		t.Errorf("got revision %d, want 5", got.Revision)
	}
}

func TestALostLastViewIsAskedFor(t *testing.T) {
	s := startService(t)
	c := s.openLobby(t)
	watcher, network := s.lossyClient(t, client.Options{Refresh: often})
	countdowns := step(t, watcher.WatchCountdown(bounded(t), lobby))
	countdowns.next()
	network.lose(t, watcher, "muster.", func() { send(t, c, domain.Close{}) })
	if got := countdowns.next(); got.View.Phase != domain.PhaseClosed {
		t.Errorf("got %+v, want a closed lobby", got)
	}
	countdowns.ends()
}

func TestLostRecordsAreFilledFromTheHistory(t *testing.T) {
	s := startService(t)
	c := s.openLobby(t)
	watcher, network := s.lossyClient(t, client.Options{Refresh: never})
	records := step(t, watcher.WatchRecords(bounded(t), lobby, 2))
	if got := records.next(); got.Revision != 3 {
		t.Fatalf("got revision %d, want 3", got.Revision)
	}
	network.lose(t, watcher, "muster.", func() { send(t, c, domain.Keepalive{}, domain.Keepalive{}) })
	send(t, c, domain.Keepalive{}, domain.Close{})
	for want := domain.Revision(4); want <= 7; want++ {
		if got := records.next(); got.Revision != want {
			t.Fatalf("got revision %d, want %d", got.Revision, want)
		}
	}
	records.ends()
}

func label(m client.Message) string { return fmt.Sprintf("%s@%d", m.Kind, m.Revision) }

func TestAWatchHealsAfterARestart(t *testing.T) {
	s := startService(t)
	c := s.openLobby(t)
	watcher, network := s.lossyClient(t, client.Options{Refresh: never})
	messages := step(t, watcher.Watch(bounded(t), lobby, client.WatchOptions{Views: []string{"roster"}, Records: true, Viewer: "ana"}))
	got := []string{label(messages.next()), label(messages.next())}
	network.lose(t, watcher, "muster.", func() { send(t, c, domain.Join{Player: "bo"}) })
	// Only the reconnect can tell the watch, since what the service publishes again is lost too.
	network.lose(t, watcher, "muster.", func() {
		check(t, s.stop())
		check(t, s.start())
		got = append(got, label(messages.next()), label(messages.next()), label(messages.next()))
	})
	if want := []string{"roster@3", "notification@3", "record@4", "roster@4", "notification@4"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryCursorResumesWithTheRest(t *testing.T) {
	s := startService(t)
	c := s.client(t, client.Options{})
	send(t, c, domain.Create{Players: []domain.Join{{Player: "ana"}, {Player: "bo"}}}, domain.UIReady{Player: "ana"}, domain.Join{Player: "cy"})
	want := []string{"record@1", "record@2", "notification@2", "notification@2", "record@3", "notification@3"}
	after := "0"
	for _, next := range want {
		message := step(t, c.Watch(bounded(t), lobby, client.WatchOptions{Records: true, Viewer: "ana", After: after})).next()
		if label(message) != next {
			t.Fatalf("after %s came %s, want %s", after, label(message), next)
		}
		after = message.Cursor
	}
	for _, bad := range []string{"x", "-1", "1-2", "1-2-3-4"} {
		wantRefusal(t, firstError(c.Watch(t.Context(), lobby, client.WatchOptions{After: bad})), domain.CodeInvalidCommand)
	}
}

func TestAWatchWaitsForItsLobbyOnlyIfAsked(t *testing.T) {
	s := startService(t)
	c := s.client(t, client.Options{})
	wantRefusal(t, firstError(c.WatchRoster(t.Context(), lobby)), domain.CodeLobbyNotFound)

	watcher, network := s.lossyClient(t, client.Options{Refresh: never})
	created := make(chan error, 1)
	network.loses.Store(new(func(subject string) bool {
		if strings.HasPrefix(subject, "_INBOX") { // The watch is being told that there is no lobby.
			network.loses.Store(nil)
			_, err := c.Send(t.Context(), lobby, domain.Create{})
			created <- err
		}
		return false
	}))
	messages := step(t, watcher.Watch(bounded(t), lobby, client.WatchOptions{Records: true, Wait: true}))
	if got := label(messages.next()); got != "record@1" {
		t.Errorf("got %s, want the first record", got)
	}
	check(t, <-created)
}

func TestAWatchEndsWithItsContextOrItsConnection(t *testing.T) {
	s := startService(t)
	s.openLobby(t)
	c := s.client(t, client.Options{Refresh: never})
	ctx, cancel := context.WithCancel(bounded(t))
	defer cancel()
	for _, ending := range []struct {
		ctx  context.Context
		end  func()
		want error
	}{{ctx, cancel, context.Canceled}, {bounded(t), c.Close, nats.ErrConnectionClosed}} {
		var last error
		for _, last = range c.WatchLobby(ending.ctx, lobby) {
			ending.end()
		}
		if !errors.Is(last, ending.want) || c.Conn().NumSubscriptions() > 1 {
			t.Errorf("it ended with %v and %d subscriptions, want %v and only the replies'", last, c.Conn().NumSubscriptions(), ending.want)
		}
	}
}
