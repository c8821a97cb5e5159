// This game server plays one lobby from its creation to its close.
//
//	go run ./examples/go [NATS_URL [LOBBY]]
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
)

func main() {
	args := []string{"nats://127.0.0.1:4222", "go-" + rand.Text()}
	copy(args, os.Args[1:])
	if err := play(args[0], domain.LobbyID(args[1])); err != nil {
		log.Fatal(err)
	}
}

func play(url string, lobby domain.LobbyID) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	muster, err := client.Connect(ctx, url, client.Options{Source: "go-example"})
	if err != nil {
		return err
	}
	defer muster.Close()

	game := game{muster: muster, lobby: lobby}
	for _, step := range []func(context.Context) error{game.gather, game.showTeams, game.trySwitch, game.countDown, game.finish} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

type game struct {
	muster *client.Client
	lobby  domain.LobbyID
}

// send needs no retries of its own: the client sends each command again, with the same id, until it has an answer.
func (g game) send(ctx context.Context, commands ...domain.Command) error {
	for _, command := range commands {
		if _, err := g.muster.Send(ctx, g.lobby, command); err != nil {
			return fmt.Errorf("%s: %w", domain.CommandType(command), err)
		}
	}
	return nil
}

func (g game) gather(ctx context.Context) error {
	return g.send(ctx,
		domain.Create{Settings: map[string]any{"min_players": 2, "countdown": "2s"}},
		domain.Join{Player: "ana"},
		domain.Join{Player: "bo"},
		domain.PickCharacter{Player: "ana", Character: "warden"},
		domain.PickCharacter{Player: "bo", Character: "viper"},
	)
}

// showTeams tells the lobby that ana's UI exists, which releases the notifications that were held for it.
func (g game) showTeams(ctx context.Context) error {
	if err := g.send(ctx, domain.UIReady{Player: "ana"}); err != nil {
		return err
	}
	for notification, err := range g.muster.WatchNotifications(ctx, g.lobby, "ana") {
		if err != nil {
			return err
		}
		fmt.Printf("ana sees %s on team %d\n", notification.Player, notification.Team)
		if notification.Player == "bo" {
			break
		}
	}
	return nil
}

// trySwitch asks for what the lobby will refuse. A refusal is an answer, with a code and a sentence for the player.
func (g game) trySwitch(ctx context.Context) error {
	_, err := g.muster.Send(ctx, g.lobby, domain.SwitchTeam{Player: "bo", Team: domain.TeamIndex(0)}, client.By("bo"))
	var refusal *domain.Refusal
	if errors.As(err, &refusal) && refusal.Code == domain.CodeWouldUnbalance {
		fmt.Println("bo may not switch:", refusal.Code)
		return nil
	}
	return err
}

func (g game) countDown(ctx context.Context) error {
	if err := g.send(ctx, domain.Ready{Player: "ana"}, domain.Ready{Player: "bo"}); err != nil {
		return err
	}
	for countdown, err := range g.muster.WatchCountdown(ctx, g.lobby) {
		switch {
		case err != nil:
			return err
		case countdown.View.CanSpawn:
			fmt.Println("the match has started")
			return nil
		}
		fmt.Println("spawning in", countdown.View.SpawnDelay)
	}
	return errors.New("the lobby closed before its match")
}

func (g game) finish(ctx context.Context) error {
	return g.send(ctx, domain.Spawn{Player: "ana"}, domain.Spawn{Player: "bo"}, domain.EndMatch{}, domain.Close{})
}
