package load

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
)

// script is the commands of one lobby, each with an id. The command at index i makes revision i+1.
type script [][]byte

// newLife returns a whole lobby's life: a create, then joins, picks, two switches, readies and leaves.
// The first 1+players commands leave it full and idle.
func newLife(ctx context.Context, c *client.Client, players int) (script, error) {
	character, err := pickable(ctx, c)
	commands := []domain.Command{domain.Create{Settings: map[string]any{
		"balance_switches": false, "close_when_empty": true, "max_players": max(players, 16),
	}}}
	id := func(i int) domain.PlayerID { return domain.PlayerID("player-" + strconv.Itoa(i+1)) }
	each := func(command func(domain.PlayerID) domain.Command) {
		for i := range players {
			commands = append(commands, command(id(i)))
		}
	}
	each(func(p domain.PlayerID) domain.Command { return domain.Join{Player: p} })
	each(func(p domain.PlayerID) domain.Command { return domain.PickCharacter{Player: p, Character: character} })
	commands = append(commands,
		domain.SwitchTeam{Player: id(0), Team: domain.TeamIndex(1)}, domain.SwitchTeam{Player: id(1), Team: domain.TeamIndex(0)})
	each(func(p domain.PlayerID) domain.Command { return domain.Ready{Player: p} })
	each(func(p domain.PlayerID) domain.Command { return domain.Leave{Player: p} })

	life := make(script, len(commands))
	for i, command := range commands {
		life[i] = jsonout.Value(nil, domain.Request{ID: rand.Text(), Command: command})
	}
	return life, err
}

// pickable returns a character that a new lobby will accept.
func pickable(ctx context.Context, c *client.Client) (string, error) {
	loaded, err := c.Catalog(ctx, domain.Create{}.CatalogName(), "")
	if refusal, ok := errors.AsType[*domain.Refusal](err); ok && refusal.Code == domain.CodeCatalogUnavailable {
		return "warden", nil
	} else if err != nil {
		return "", err
	}
	return loaded.Characters()[0].ID, nil
}

func send(ctx context.Context, c *client.Client, lobby domain.LobbyID, command []byte) error {
	reply, err := c.SendJSON(ctx, lobby, command)
	if err == nil && !bytes.HasPrefix(reply, []byte(`{"ok":true`)) {
		err = fmt.Errorf("%s was refused: %s", command, reply)
	}
	return err
}

// Progress hears what a measurement is doing, and how far it has come with it. It may be called from any goroutine.
type Progress func(stage string, done, total int)

const fillersAtOnce = 512

// fill plays the first commands of a script in so many new lobbies.
func fill(ctx context.Context, c *client.Client, commands script, lobbies int, stage string, progress Progress) error {
	prefix := "bench-" + rand.Text()[:8] + "-"
	var next, done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(fillersAtOnce, lobbies) {
		group.Go(func() error {
			for n := next.Add(1); n <= int64(lobbies); n = next.Add(1) {
				for _, command := range commands {
					if err := send(ctx, c, domain.LobbyID(prefix+strconv.FormatInt(n, 10)), command); err != nil {
						return err
					}
				}
				progress(stage, int(done.Add(1)), lobbies)
			}
			return nil
		})
	}
	return group.Wait()
}
