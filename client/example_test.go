package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

// serve stands for `muster serve`.
func serve() (url string, stop func()) {
	s := newService(must(os.MkdirTemp("", "muster")))
	must(0, s.start())
	return s.server.URL(), func() { must(0, errors.Join(s.stop(), os.RemoveAll(s.options.Dir))) }
}

func Example() {
	url, stop := serve()
	defer stop()
	ctx := context.Background()
	muster := must(client.Connect(ctx, url, client.Options{Source: "arena-7"}))
	defer muster.Close()

	must(muster.Send(ctx, "eu-1", domain.Create{Settings: map[string]any{"countdown": "0s"}}))
	must(muster.Send(ctx, "eu-1", domain.Join{Player: "ana"}))
	must(muster.Send(ctx, "eu-1", domain.Ready{Player: "ana"}, client.By("ana")))

	for countdown, err := range muster.WatchCountdown(ctx, "eu-1") {
		if err != nil {
			log.Panic(err)
		}
		if countdown.View.CanSpawn {
			fmt.Println("round", countdown.View.Round, "has started")
			break
		}
	}
	// Output: round 1 has started
}

func ExampleClient_Send_refusal() {
	url, stop := serve()
	defer stop()
	ctx := context.Background()
	muster := must(client.Connect(ctx, url, client.Options{}))
	defer muster.Close()
	must(muster.Send(ctx, "duel", domain.Create{Settings: map[string]any{"max_players": 2}}))

	for _, player := range []domain.PlayerID{"ana", "bo", "cy"} {
		_, err := muster.Send(ctx, "duel", domain.Join{Player: player})
		var refusal *domain.Refusal
		switch {
		case err == nil:
			fmt.Println(player, "is in")
		case errors.Is(err, client.ErrNoAnswer):
			fmt.Println(player, "may be in")
		case errors.As(err, &refusal):
			fmt.Println(player, "is refused:", refusal.Code)
		}
	}
	// Output:
	// ana is in
	// bo is in
	// cy is refused: lobby_full
}

func ExampleClient_WatchNotifications() {
	url, stop := serve()
	defer stop()
	ctx := context.Background()
	muster := must(client.Connect(ctx, url, client.Options{}))
	defer muster.Close()
	must(muster.Send(ctx, "eu-1", domain.Create{Players: []domain.Join{{Player: "ana"}}}))
	must(muster.Send(ctx, "eu-1", domain.UIReady{Player: "ana"}))

	// The loop may send commands, and ends when the lobby closes.
	for n, err := range muster.WatchNotifications(ctx, "eu-1", "ana") {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(n.Player, "is on team", n.Team)
		if n.IsLocal {
			must(muster.Send(ctx, "eu-1", domain.AddBot{}))
		} else {
			must(muster.Send(ctx, "eu-1", domain.Close{}))
		}
	}
	// Output:
	// ana is on team 0
	// bot-1 is on team 1
}

func ExampleClient_QuickJoin() {
	url, stop := serve()
	defer stop()
	ctx := context.Background()
	muster := must(client.Connect(ctx, url, client.Options{}))
	defer muster.Close()

	for _, player := range []domain.PlayerID{"ana", "bo"} {
		must(muster.QuickJoin(ctx, client.QuickJoin{Players: []domain.Join{{Player: player}}, Create: &domain.Create{Preset: "coop"}}))
	}
	for listing, err := range muster.List(ctx, client.Filter{}) {
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(listing.Players, "of", listing.MaxPlayers)
	}
	// Output: 2 of 6
}
