package socket_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/netip"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/muster/muster/bus"
	"github.com/muster/muster/bus/modes"
	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/gateway"
	"github.com/muster/muster/gateway/limit"
	"github.com/muster/muster/gateway/socket"
	"github.com/muster/muster/gateway/token"
	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/embedded"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/internal/testkit/testwait"
	"github.com/muster/muster/projections"
)

const (
	secret = "a secret of more than thirty-two bytes"

	modesFile = `
duo:
  attributes: {server.private.region: eu, map: dunes}
  settings: {max_players: 2, host_settings: [visibility]}
party:
  settings: {max_players: 8}
`
)

// rig is a real service, and one process's sockets in front of it.
type rig struct {
	t           testing.TB
	nats        *embedded.Server
	service     *bus.Service
	serviceConn *nats.Conn
	modes       *modes.Current
	lobbies     *client.Client
	// clock is that of the sockets. The lobbies have the real one.
	clock clockwork.Clock
	beats *nats.Subscription
	*process
}

type process struct {
	url     string
	tokens  *token.Authority
	limits  *limit.Players
	conn    *nats.Conn
	sockets *socket.Server
	stop    func()
}

func newRig(t testing.TB) *rig { return newRigAt(t, clockwork.NewFakeClockAt(time.Now())) }

func newRigAt(t testing.TB, clock clockwork.Clock) *rig {
	t.Helper()
	r := &rig{t: t, clock: clock}
	known, err := modes.Parse([]byte(modesFile))
	check(t, err)
	r.modes = modes.NewCurrent(known)
	r.nats, err = embedded.Start(embedded.Options{Dir: t.TempDir(), Sync: time.Minute})
	check(t, err)
	t.Cleanup(r.nats.Shutdown)
	r.serviceConn = r.connect(nats.CustomInboxPrefix(access.ServiceInbox("muster")))
	r.service, err = bus.Start(t.Context(), r.serviceConn, bus.Config{Embedded: true, Modes: r.modes})
	check(t, err)
	t.Cleanup(func() { check(t, r.service.Stop(context.Background())) })
	r.lobbies = r.client()
	r.beats, err = r.lobbies.Conn().SubscribeSync(protocol.DefaultNamespace.Beats())
	check(t, errors.Join(err, r.lobbies.Conn().Flush()))
	r.process = r.startProcess(20_000)
	return r
}

func (r *rig) connect(options ...nats.Option) *nats.Conn {
	conn, err := r.nats.Connect(options...)
	check(r.t, err)
	r.t.Cleanup(conn.Close)
	return conn
}

func (r *rig) client() *client.Client {
	c, err := client.New(r.connect(), client.Options{Timeout: patience})
	check(r.t, err)
	return c
}

// startProcess serves sockets on a port of its own, as another worker would.
func (r *rig) startProcess(maxSockets int) *process {
	return r.startProcessWith(limit.Options{Sockets: maxSockets, AddressSockets: maxSockets}, r.clock)
}

func (r *rig) startProcessWith(limits limit.Options, clock clockwork.Clock) *process {
	t, c := r.t, r.client()
	p := &process{limits: limit.NewPlayers(limits, clock), conn: c.Conn()}
	var err error
	p.tokens, err = token.New(t.Context(), token.Config{Secrets: []string{secret}, RevokedAt: r.service.RevokedAt, Clock: clock})
	check(t, err)
	p.sockets, err = socket.Start(socket.Config{
		Client: c, Namespace: "muster", Bus: r.service, Tokens: p.tokens, Limits: p.limits, Clock: clock,
	})
	check(t, err)
	p.stop = sync.OnceFunc(p.sockets.Stop)
	t.Cleanup(p.stop)
	web, err := gateway.Start("127.0.0.1:0", nil, gateway.Config{
		Keys:    access.NewKeyring(access.Tokens{Game: "game", Observer: "observer"}),
		Proxies: limit.Proxies{netip.MustParsePrefix("127.0.0.1/32")},
	})
	check(t, err)
	t.Cleanup(web.Close)
	web.Attach(gateway.Backend{Client: c, Bus: r.service, Sockets: p.sockets, Tokens: p.tokens})
	p.url = web.URL()
	return p
}

// pass moves the sockets' clock in one step. To a process, a step of over 3 s is a freeze.
func (r *rig) pass(d time.Duration) { r.clock.(*clockwork.FakeClock).Advance(d) }

// live lets time pass a second at a time, in which the processes beat and each peer that reads its socket is heard.
func (r *rig) live(d time.Duration) {
	r.t.Helper()
	for ; d >= time.Second; d -= time.Second {
		for key := range openPeers.Range {
			if p := key.(*peer); p.t == r.t {
				_ = p.conn.Ping(r.t.Context()) // It fails once the socket has closed.
			}
		}
		before, _, err := r.beats.Pending()
		check(r.t, err)
		r.pass(time.Second)
		testwait.Until(r.t, "a process beats", func() bool { now, _, _ := r.beats.Pending(); return now > before })
	}
	r.pass(d)
}

// guest signs in a new guest of an address.
func (r *rig) guest(address string) *peer {
	r.t.Helper()
	made, err := r.tokens.Guest(r.t.Context(), nil, r.limits, address)
	check(r.t, err)
	p := dialFrom(r.t, r.url, address).hello(made.Token)
	p.await("welcome", "")
	return p
}

// issue returns a player's token. More holds further members of the request, such as `"name":"Ana"`.
func (r *rig) issue(player string, more ...string) string {
	r.t.Helper()
	issued, err := r.tokens.Issue([]byte("{" + strings.Join(append(more, `"player":`+string(jsonout.String(nil, player))), ",") + "}"))
	check(r.t, err)
	return issued.Token
}

func signIn(t testing.TB, url, token string) *peer {
	t.Helper()
	p := dial(t, url).hello(token)
	p.await("welcome", "")
	return p
}

func (r *rig) player(id string, more ...string) *peer {
	r.t.Helper()
	return signIn(r.t, r.url, r.issue(id, more...))
}

// member returns a player whose token names the lobby, and who has joined it.
func (r *rig) member(lobby, id string) *peer {
	r.t.Helper()
	p := r.player(id, `"lobby":"`+lobby+`"`)
	p.cmd(lobby, join).ok()
	return p
}

// play sends a game server's commands, each of which must be accepted, and returns the last one's revision.
func (r *rig) play(lobby string, commands ...string) int {
	r.t.Helper()
	var last frame
	for _, command := range commands {
		reply, err := r.lobbies.SendJSON(r.t.Context(), domain.LobbyID(lobby), []byte(command))
		check(r.t, errors.Join(err, json.Unmarshal(reply, &last)))
	}
	return last.Revision
}

func (r *rig) loadArena() {
	data, err := os.ReadFile("../../fixtures/catalogs/arena.json")
	check(r.t, err)
	arena, _, err := catalog.Parse(data)
	check(r.t, err)
	_, err = r.lobbies.LoadCatalogWithWarnings(r.t.Context(), "default", arena)
	check(r.t, err)
}

func (r *rig) revision(lobby string) int {
	r.t.Helper()
	now, err := r.lobbies.Lobby(r.t.Context(), domain.LobbyID(lobby))
	check(r.t, err)
	return int(now.Revision)
}

// seat returns a player as a game server sees them, or the zero value.
func seat(t testing.TB, lobbies *client.Client, lobby, player string) projections.Player {
	t.Helper()
	roster, err := lobbies.Roster(t.Context(), domain.LobbyID(lobby))
	check(t, err)
	for _, seat := range roster.View.Players {
		if string(seat.ID) == player {
			return seat
		}
	}
	return projections.Player{}
}

func (r *rig) connected(lobby, player string) bool {
	return seat(r.t, r.lobbies, lobby, player).Connected
}

// hangUp closes a socket, and returns once the process has noticed.
func (r *rig) hangUp(p *peer) {
	r.t.Helper()
	open := r.sockets.Collectors()[0]
	before := testutil.ToFloat64(open)
	p.close()
	testwait.Until(r.t, "the process has one socket less", func() bool { return testutil.ToFloat64(open) < before })
}
