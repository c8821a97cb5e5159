// This matchmaker puts each ten players of its queue into a ranked lobby. If the start fails, it queues again all who
// were not at fault.
//
//	go run ./examples/ranked/matchmaker [-nats URL]
package main

import (
	"context"
	"crypto/rand"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
)

//go:embed heroes.csv
var heroes []byte

func main() {
	url := flag.String("nats", nats.DefaultURL, "Muster's NATS URL")
	flag.Parse()
	ctx := context.Background()
	muster, err := client.Connect(ctx, *url, client.Options{Source: "matchmaker"})
	check(err)
	characters, _, err := catalog.ParseFile("heroes.csv", heroes)
	check(err)
	check(muster.LoadCatalog(ctx, "heroes", characters))

	// The subjects ranked.queue and ranked.found.PLAYER are this game's own. Muster knows nothing of them.
	queue := make(chan domain.PlayerID, 100)
	_, err = muster.Conn().Subscribe("ranked.queue", func(ticket *nats.Msg) {
		queue <- domain.PlayerID(ticket.Data)
		check(ticket.Respond(nil))
	})
	check(err)
	for {
		players := make([]domain.PlayerID, 10)
		for i := range players {
			players[i] = <-queue
		}
		go match(ctx, muster, players, queue)
	}
}

// match creates the lobby, and follows it until it closes. The preset does the rest.
func match(ctx context.Context, muster *client.Client, players []domain.PlayerID, queue chan<- domain.PlayerID) {
	lobby, create := domain.LobbyID("ranked-"+rand.Text()[:8]), domain.Create{Preset: "ranked", Catalog: "heroes"}
	for _, id := range players {
		create.Players = append(create.Players, domain.Join{Player: id, Reserve: new(domain.Duration(time.Minute))})
	}
	_, err := muster.Send(ctx, lobby, create)
	check(err)
	fmt.Println("matchmaker: ten players are matched in", lobby)
	for _, id := range players {
		check(muster.Conn().Publish("ranked.found."+string(id), []byte(lobby)))
	}
	for record, err := range muster.WatchRecords(ctx, lobby, 0) {
		check(err)
		for _, event := range record.Events {
			switch e := event.(type) {
			case domain.StartFailed:
				fmt.Printf("matchmaker: the start failed in %s: %s %v\n", e.Stage, e.Reason, e.Players)
				for _, id := range players {
					if !slices.Contains(e.Players, id) {
						queue <- id
					}
				}
			case domain.ServerReleased:
				fmt.Printf("matchmaker: %s is released: %s\n", e.Server, e.Reason)
			case domain.MatchEnded:
				fmt.Printf("matchmaker: the result is %s\n", e.Result)
			}
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
