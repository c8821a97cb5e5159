// Package demo keeps a few sample lobbies playing, by the same commands that a game server would send.
package demo

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/fixtures"
)

// CatalogName is the name under which [Run] expects [Catalog] to be loaded.
const CatalogName = "demo"

// marker is an attribute of each demo lobby. Its value is the show's name.
const marker = "server.demo"

// Catalog returns the characters that the demo's players pick.
func Catalog() (*catalog.Catalog, error) {
	const name = "catalogs/arena.yaml"
	data, err := fixtures.Files.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("reading the demo's catalog: %w", err)
	}
	arena, _, err := catalog.ParseFile(name, data)
	return arena, err
}

// Config says where and how fast the demo plays.
type Config struct {
	Client *client.Client
	// Beat is the time between two things that players do. A second can be watched.
	Beat time.Duration
	// Rounds is how many matches a lobby plays before it closes and a new one takes its place.
	Rounds int
	Log    zerolog.Logger
}

// Run plays until ctx ends. It first closes the lobbies that an earlier run has left.
func Run(ctx context.Context, cfg Config) {
	var playing sync.WaitGroup
	for _, s := range shows {
		playing.Go(func() { s.repeat(ctx, cfg) })
	}
	playing.Wait()
}

func (s show) repeat(ctx context.Context, cfg Config) {
	const retryBeats = 5
	for number := 0; ctx.Err() == nil; {
		st := &stage{ctx: ctx, Config: cfg}
		if st.err = s.closeOld(ctx, cfg.Client); st.err == nil {
			number, st.err = s.freeNumber(ctx, cfg.Client, number)
		}
		st.lobby = s.lobby(number)
		if s.perform(st); st.err != nil && ctx.Err() == nil {
			// A visitor may close a lobby, and another worker's demo may take its id.
			if !refusedAs(st.err, domain.CodeLobbyClosed) && !refusedAs(st.err, domain.CodeLobbyExists) {
				cfg.Log.Warn().Err(st.err).Str("lobby", string(st.lobby)).Msg("a demo lobby starts again")
			}
			st.err = nil
			st.wait(retryBeats)
		}
	}
}

func (s show) perform(st *stage) {
	create := s.create(st)
	create.Catalog, create.Attributes[marker] = CatalogName, s.name
	// Should the service come back without the demo, its lobbies soon go.
	create.Settings["idle_timeout"], create.Settings["match_idle_timeout"] = "5m", "5m"
	st.must(create)
	for st.round = 0; st.round < st.Rounds && st.err == nil; st.round++ {
		s.play(st)
	}
	st.must(domain.Close{})
}

func (s show) closeOld(ctx context.Context, c *client.Client) error {
	for old, err := range c.List(ctx, client.Filter{Attributes: map[string]string{marker: s.name}}) {
		if err == nil {
			_, err = c.Send(ctx, old.Lobby, domain.Close{})
		}
		if err != nil && !refusedAs(err, domain.CodeLobbyClosed) {
			return err
		}
	}
	return nil
}

// lobby returns demo-coop, demo-coop-2 and so on.
func (s show) lobby(number int) domain.LobbyID {
	if number <= 1 {
		return domain.LobbyID("demo-" + s.name)
	}
	return domain.LobbyID("demo-" + s.name + "-" + strconv.Itoa(number))
}

// freeNumber finds an unused id above taken that follows a used one. An id is used once, so a store that has
// seen many is searched by doubling and halving.
func (s show) freeNumber(ctx context.Context, c *client.Client, taken int) (int, error) {
	free := 0
	for step := 1; free != taken+1; step *= 2 {
		next := taken + step
		if free > 0 {
			next = (taken + free) / 2
		}
		switch _, err := c.Lobby(ctx, s.lobby(next)); {
		case err == nil:
			taken = next
		case refusedAs(err, domain.CodeLobbyNotFound):
			free = next
		default:
			return next, err
		}
	}
	return free, nil
}

func refusedAs(err error, code domain.Code) bool {
	refusal, ok := errors.AsType[*domain.Refusal](err)
	return ok && refusal.Code == code
}
