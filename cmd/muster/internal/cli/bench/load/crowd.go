package load

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/errgroup"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
)

// crowd plays lobby lives as [driver] does, but each player sends their own commands on a socket. The game server's
// commands go over NATS.
type crowd struct {
	server       *client.Client // nil for the relay, which has no use for a game server's commands
	tables       []table
	lives, paced atomic.Int64
}

// table is the players who go through lobby after lobby together, with one command in flight.
type table struct {
	prefix  string // of its lobbies' ids
	cast    cast
	life    script
	players []*player
}

func newCrowd(ctx context.Context, server *client.Client, plan Plan) (*crowd, error) {
	cast, err := newCast(ctx, server, plan)
	if err != nil {
		return nil, err
	}
	cast.attributes = map[string]string{"server.mode": socketsMode}
	c, run := &crowd{server: server, tables: make([]table, plan.Lobbies)}, rand.Text()[:8]
	for i := range c.tables {
		cast.players = numbered[domain.PlayerID](fmt.Sprintf("player-%d-", i), plan.Players)
		c.tables[i] = table{prefix: fmt.Sprintf("bench-%s-%d-", run, i), cast: cast, life: plan.Workload.script(cast)}
	}
	return c, nil
}

// forRelay returns a crowd of the same players, with sockets of their own.
func (c *crowd) forRelay() *crowd {
	return &crowd{tables: slices.Clone(c.tables)}
}

// connectingAtOnce keeps each hello within the time that the service allows it.
const connectingAtOnce = 32

func (c *crowd) inEachLobby(ctx context.Context, stage string, progress Progress, work func(context.Context, *table) error) error {
	var done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(connectingAtOnce)
	for i := range c.tables {
		group.Go(func() error {
			defer func() { progress(stage, int(done.Add(1)), len(c.tables)) }()
			return work(ctx, &c.tables[i])
		})
	}
	return group.Wait()
}

// idleLobby is where the table's sockets are weighed.
func (t *table) idleLobby() domain.LobbyID { return domain.LobbyID(t.prefix + "idle") }

func (c *crowd) fillIdle(ctx context.Context, t *table) error {
	for _, step := range lobbyLife(t.cast)[:1+len(t.cast.players)] {
		if err := send(ctx, c.server, t.idleLobby(), step.request); err != nil {
			return err
		}
	}
	return nil
}

func (c *crowd) closeIdle(ctx context.Context, t *table) error {
	return send(ctx, c.server, t.idleLobby(), jsonout.Value(nil, domain.Request{Command: domain.Close{}}))
}

// connect opens each player's socket, on which they join the idle lobby.
func (t *table) connect(ctx context.Context, url, secret string) error {
	for _, id := range t.cast.players {
		claims := jwt.RegisteredClaims{Subject: string(id), ExpiresAt: jwt.NewNumericDate(time.Now().Add(24 * time.Hour))}
		token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret))
		if err != nil {
			return err
		}
		p, err := connectPlayer(ctx, url, token)
		if err != nil {
			return err
		}
		t.players = append(t.players, p)
		if err := p.send(ctx, t.idleLobby(), []byte(`{"type":"join"}`)); err != nil {
			return err
		}
	}
	return nil
}

func (c *crowd) everyPlayer(yield func(*player) bool) {
	for _, t := range c.tables {
		for _, p := range t.players {
			if !yield(p) {
				return
			}
		}
	}
}

func (c *crowd) close() {
	for p := range c.everyPlayer {
		p.close()
	}
}

// play is a [playFunc].
func (c *crowd) play(ctx context.Context, end time.Time) ([]time.Duration, error) {
	return inSlots(ctx, len(c.tables), func(ctx context.Context, i int) (took []time.Duration, err error) {
		for t := &c.tables[i]; time.Now().Before(end); {
			lobby := domain.LobbyID(t.prefix + strconv.FormatInt(c.lives.Add(1), 10))
			for n := range t.life {
				sent, err := c.send(ctx, t, lobby, n)
				if err != nil {
					return nil, err
				}
				took = append(took, time.Since(sent))
			}
		}
		return took, nil
	})
}

// send plays step n of a life, and returns when it was sent.
func (c *crowd) send(ctx context.Context, t *table, lobby domain.LobbyID, n int) (sent time.Time, err error) {
	step := t.life[n]
	if step.seat == byServer {
		if sent = time.Now(); c.server != nil {
			err = send(ctx, c.server, lobby, step.request)
		}
		return sent, err
	}
	p := t.players[step.seat]
	if !p.pace.Allow() {
		c.paced.Add(1)
		if err := p.pace.Wait(ctx); err != nil {
			return sent, err
		}
	}
	sent = time.Now()
	if step.isPick && c.server != nil {
		t.players[(step.seat+1)%len(t.players)].await(awaitedPick{lobby, n + 1, sent})
	}
	return sent, p.send(ctx, lobby, step.request)
}

// received returns the bytes that all players have been sent so far.
func (c *crowd) received() (total int64) {
	for p := range c.everyPlayer {
		total += p.received.Load()
	}
	return total
}

func (c *crowd) picksSeen() (took []time.Duration) {
	for p := range c.everyPlayer {
		p.mu.Lock()
		took = append(took, p.sawPick...)
		p.mu.Unlock()
	}
	return took
}
