// This scripted player queues, and then does what each stage of the lobby asks of them, until they have played a match.
//
//	go run ./examples/ranked/player [-nats URL] [-decline] NAME
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"slices"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

type player struct {
	muster  *client.Client
	id      domain.PlayerID
	lobby   domain.LobbyID
	decline bool
}

func main() {
	url := flag.String("nats", nats.DefaultURL, "Muster's NATS URL")
	decline := flag.Bool("decline", false, "decline the first match, and queue again")
	flag.Parse()
	ctx := context.Background()
	muster, err := client.Connect(ctx, *url, client.Options{})
	check(err)
	p := &player{muster: muster, id: domain.PlayerID(flag.Arg(0)), decline: *decline}
	found, err := muster.Conn().SubscribeSync("ranked.found." + string(p.id))
	check(err)
	p.queue()
	for {
		lobby, err := found.NextMsgWithContext(ctx)
		check(err)
		p.lobby = domain.LobbyID(lobby.Data)
		last := p.play(ctx)
		if last.Failure == nil {
			return
		}
		if slices.Contains(last.Failure.Players, p.id) { // The matchmaker queues the others again.
			p.decline = false
			p.queue()
		}
	}
}

func (p *player) queue() {
	_, err := p.muster.Conn().Request("ranked.queue", []byte(p.id), time.Minute)
	for errors.Is(err, nats.ErrNoResponders) { // The matchmaker is still starting.
		time.Sleep(100 * time.Millisecond)
		_, err = p.muster.Conn().Request("ranked.queue", []byte(p.id), time.Minute)
	}
	check(err)
}

// play follows the match view until the lobby closes, and returns the last one.
func (p *player) play(ctx context.Context) (match projections.Match) {
	p.send(ctx, domain.Join{Player: p.id})
	for snapshot, err := range p.muster.WatchMatch(ctx, p.lobby) {
		check(err)
		switch match = snapshot.View; match.Stage {
		case domain.StageAccept:
			p.send(ctx, domain.Ready{Player: p.id, Ready: new(!p.decline)})
		case domain.StageDraft:
			p.choose(ctx)
		case domain.StageLoading:
			if !slices.Contains(match.Loaded, p.id) && loadFrom(match.Server.Address) {
				p.send(ctx, domain.Loaded{Player: p.id, Attempt: match.Attempt})
			}
		default:
		}
	}
	return match
}

// choose bans or picks the first hero that the lobby allows, if it is this player's turn.
func (p *player) choose(ctx context.Context) {
	draft, err := p.muster.DraftFor(ctx, p.lobby, p.id)
	check(err)
	if !slices.Contains(draft.View.Choosing, p.id) {
		return
	}
	heroes, err := p.muster.Catalog(ctx, "heroes", "")
	check(err)
	for hero := range heroes.Available() {
		if p.send(ctx, domain.Choose{Player: p.id, Turn: *draft.View.Turn, Choice: domain.Choice(hero.ID)}) {
			fmt.Printf("%s: %ss %s\n", p.id, *draft.View.Do, hero.ID)
			return
		}
	}
}

func loadFrom(address string) bool {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return false
	}
	defer func() { _ = conn.Close() }()
	world, _ := io.ReadAll(conn) // A server that dies sends no map.
	return len(world) > 0
}

// send reports whether the lobby accepted the command. A refusal is no fault: the lobby may have moved on.
func (p *player) send(ctx context.Context, command domain.Command) bool {
	_, err := p.muster.Send(ctx, p.lobby, command, client.By(p.id))
	if _, refused := errors.AsType[*domain.Refusal](err); !refused {
		check(err)
	}
	return err == nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
