package client_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

// viewer is ana's watch, past the notification about herself.
type viewer struct {
	stepper[projections.Notification]
	game, watcher *client.Client
	network       *lossyNetwork
}

func watchAna(t *testing.T, options client.Options) viewer {
	t.Helper()
	s := startService(t)
	v := viewer{game: s.openLobby(t)}
	v.watcher, v.network = s.lossyClient(t, options)
	v.stepper = step(t, v.watcher.WatchNotifications(bounded(t), lobby, "ana"))
	v.sees("1: ana on 0")
	return v
}

func (v viewer) sees(want ...string) {
	v.t.Helper()
	for _, next := range want {
		n := v.next()
		if got := fmt.Sprintf("%d: %s on %d", n.Seq, n.Player, n.Team); got != next {
			v.t.Fatalf("got the notification %q, want %q", got, next)
		}
	}
}

// send returns once what the commands published has reached the watcher.
func (v viewer) send(commands ...domain.Command) {
	v.t.Helper()
	send(v.t, v.watcher, commands...)
}

func (v viewer) sendUnseen(prefix string, commands ...domain.Command) {
	v.t.Helper()
	v.network.lose(v.t, v.watcher, prefix, func() { send(v.t, v.game, commands...) })
}

func TestEachNotificationComesOnceEvenWhileRefreshing(t *testing.T) {
	v := watchAna(t, client.Options{Refresh: 1})
	v.send(domain.Join{Player: "bo"}, assign("bo", 0), assign("bo", 1))
	v.sees("2: bo on 1", "3: bo on 0", "4: bo on 1")
	send(t, v.game, domain.Close{})
	v.ends()
}

func TestAGapIsFilledAndLaterNotificationsAreKept(t *testing.T) {
	for _, lost := range []string{"muster.", "muster.notify."} {
		t.Run(lost, func(t *testing.T) {
			v := watchAna(t, client.Options{Refresh: never})
			v.sendUnseen(lost, domain.Join{Player: "bo"})
			v.send(assign("ana", 1), assign("ana", 0))
			v.sees("2: bo on 1", "3: ana on 1", "4: ana on 0")
		})
	}
}

func TestALostLastNotificationIsAskedFor(t *testing.T) {
	v := watchAna(t, client.Options{Refresh: often})
	v.sendUnseen("muster.", domain.Join{Player: "bo"})
	v.sees("2: bo on 1")
}

func TestWaitingNotificationsAboutTheDepartedAreDropped(t *testing.T) {
	v := watchAna(t, client.Options{Refresh: never})
	v.send(domain.Join{Player: "bo"}, domain.Leave{Player: "bo"}, domain.Join{Player: "cy"})
	v.sees("3: cy on 1")
}

func TestWaitingNotificationsOfAnOldEpochAreDropped(t *testing.T) {
	v := watchAna(t, client.Options{Refresh: never})
	v.send(domain.Join{Player: "bo"}, domain.Travel{}, domain.UIReady{Player: "ana", Epoch: 1}, assign("bo", 0))
	v.sees("3: bo on 0")
}

func TestADepartureThatWasLostStillDropsANotification(t *testing.T) {
	v := watchAna(t, client.Options{Refresh: never})
	v.send(domain.Join{Player: "bo"})
	v.sendUnseen("muster.", domain.Leave{Player: "bo"})
	v.send(domain.Join{Player: "cy"})
	v.sees("3: cy on 1")
}

func TestSeqStartsAgainWhenTheViewerReturns(t *testing.T) {
	v := watchAna(t, client.Options{Refresh: never})
	back := []domain.Command{domain.Leave{Player: "ana"}, domain.Join{Player: "ana"}, domain.UIReady{Player: "ana"}}
	v.send(back...)
	v.sees("1: ana on 0")
	// The next to arrive has seq 2, as if it followed the last.
	v.sendUnseen("muster.notify.", back...)
	v.send(domain.Join{Player: "bo"})
	v.sees("1: ana on 0", "2: bo on 1")
}

func TestAViewerIsWatchedBeforeJoiningWhateverTheirID(t *testing.T) {
	c := startService(t).openLobby(t)
	const id = "Major Tom.*>"
	messages := step(t, c.Watch(bounded(t), lobby, client.WatchOptions{Views: []string{"lobby"}, Viewer: id}))
	messages.next()
	send(t, c, domain.Join{Player: id}, domain.UIReady{Player: id})
	if got := label(messages.next()); got != "notification@5" {
		t.Errorf("got %s", got)
	}
}

func TestALoopTooSlowToKeepUpCatchesUp(t *testing.T) {
	v := watchAna(t, client.Options{Refresh: never})
	v.send(domain.Join{Player: "bo"})
	const moves = 600
	for i := range moves {
		send(t, v.watcher, assign("ana", 1-i%2))
	}
	v.sees("2: bo on 1", fmt.Sprintf("%d: ana on 0", 2+moves))
	v.send(assign("bo", 0))
	v.sees(fmt.Sprintf("%d: bo on 0", 3+moves))
}

// The loop itself plays, while a third of all that is published is lost.
func TestUnderRandomLossAWatchEndsWithTheTruth(t *testing.T) {
	s := startService(t)
	c := s.openLobby(t)
	players := []domain.PlayerID{"ana", "bo", "cy", "di"}
	send(t, c, domain.JoinParty{Players: []domain.Join{{Player: "bo"}, {Player: "cy"}, {Player: "di"}}})
	watcher, network := s.lossyClient(t, client.Options{Refresh: often})
	losses, moves := rand.New(rand.NewPCG(1, 2)), rand.New(rand.NewPCG(3, 4))
	network.loses.Store(new(func(subject string) bool { return subject[0] != '_' && losses.IntN(3) == 0 }))

	const last = 150
	var record domain.Revision
	var seen projections.Notification
	teams := map[domain.PlayerID]int{}
	for m, err := range watcher.Watch(bounded(t), lobby, client.WatchOptions{Records: true, Viewer: "ana", After: "0"}) {
		check(t, err)
		if m.Kind == client.KindRecord {
			if record++; m.Revision != record {
				t.Fatalf("got record %d, want %d", m.Revision, record)
			}
			if record+4 <= last {
				send(t, c, assign(players[moves.IntN(len(players))], moves.IntN(2)))
			}
		} else {
			before := seen.Seq
			if check(t, json.Unmarshal(m.JSON, &seen)); seen.Seq <= before {
				t.Fatalf("seq %d came after %d", seen.Seq, before)
			}
			teams[seen.Player] = seen.Team
		}
		if record == last {
			roster, err := c.Roster(t.Context(), lobby)
			check(t, err)
			if !slices.ContainsFunc(roster.View.Players, func(p projections.Player) bool { return teams[p.ID] != p.Team }) {
				return
			}
		}
	}
}
