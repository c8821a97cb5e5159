//go:build e2e

package socket_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/testkit/testcluster"
	"github.com/muster/muster/internal/testkit/testservice"
)

// rateAtRest returns the median number of messages a second.
func rateAtRest(cluster *testcluster.Cluster) float64 {
	rates := make([]float64, 3)
	for i := range rates {
		before, began := cluster.Messages(), time.Now()
		time.Sleep(2 * time.Second)
		rates[i] = float64(cluster.Messages()-before) / time.Since(began).Seconds()
	}
	slices.Sort(rates)
	return rates[len(rates)/2]
}

const countedModes = `
casual: {settings: {max_players: 8}}
queued: {settings: {max_players: 8}, queue: {rated: true}}
`

// BenchmarkMessages counts the messages between NATS and its clients, since two cores cannot show how a cluster's CPU
// grows with its size. Each player signs in at one worker in turn, and then all take each step, one after another. Each
// figure is for one player. The benchmark needs an idle machine, because it subtracts the rate at rest.
func BenchmarkMessages(b *testing.B) {
	const players, partySize = 240, 4
	modes := filepath.Join(b.TempDir(), "modes.yaml")
	check(b, os.WriteFile(modes, []byte(countedModes), 0o600))
	for _, count := range []int{4, 12} {
		b.Run(fmt.Sprint("workers=", count), func(b *testing.B) {
			cluster := testcluster.Start(b)
			workers := make([]*testservice.Service, count)
			for i := range workers {
				workers[i] = testservice.Start(b, "--nats", cluster.ServiceURL(), "--player-secret", secret, "--address-sockets", "1000", "--modes", modes)
			}
			lobbies, own := clientOf(b, cluster.Connect(cluster.URL(access.Game))), func(i int) string { return fmt.Sprint("l", i) }
			for i := range players {
				_, err := lobbies.Send(b.Context(), domain.LobbyID(own(i)), domain.Create{Mode: "casual"})
				check(b, err)
			}
			time.Sleep(12 * time.Second) // The workers look for lost players for 10 s after one of them has started.
			rest := rateAtRest(cluster)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(rest/float64(count), "rest/s/worker")
			// step returns how much it has added to the rate at rest.
			step := func(name string, do func(i int)) float64 {
				before, began, restBefore := cluster.Messages(), time.Now(), rest
				for i := range players {
					do(i)
				}
				time.Sleep(500 * time.Millisecond) // Digests and follow-ups come after the reply.
				messages, took := float64(cluster.Messages()-before), time.Since(began).Seconds()
				rest = rateAtRest(cluster)
				b.ReportMetric((messages-took*(restBefore+rest)/2)/players, name)
				return rest - restBefore
			}
			peers, places := make([]*peer, players), make([]string, players)
			step("sign-in", func(i int) {
				peers[i] = signIn(b, workers[i%count].HTTP, mint(b, fmt.Sprint("p", i), ""))
				peers[i].await("me", "")
			})
			b.ReportMetric(step("join", func(i int) { peers[i].cmd(own(i), join).ok() }), "watching/s")
			step("command", func(i int) { peers[i].cmd(own(i), `{"type":"rename","name":"x"}`).ok() })
			step("leave", func(i int) { peers[i].cmd(own(i), `{"type":"leave"}`).ok() })
			step("quick-join", func(i int) { places[i] = peers[i].call("lobbies.quick_join", `{"mode":"casual"}`).ok().Lobby })
			step("command-of-8", func(i int) { peers[i].cmd(places[i], `{"type":"rename","name":"y"}`).ok() })
			step("leave-of-8", func(i int) { peers[i].cmd(places[i], `{"type":"leave"}`).ok() })
			step("search", func(i int) { peers[i].call("searches.start", `{"mode":"queued"}`).ok() })
			for _, p := range peers {
				p.await("invited", "")
			}
			step("party-of-4", func(i int) {
				if i%partySize == 0 {
					places[0] = peers[i].call("parties.create", `{}`).me().Party.Code
				} else {
					peers[i].call("parties.join", `{"code":"`+places[0]+`"}`).ok()
				}
			})
		})
	}
}
