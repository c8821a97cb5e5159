package gateway_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jonboulle/clockwork"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/bus"
	"github.com/muster/muster/bus/modes"
	"github.com/muster/muster/client"
	"github.com/muster/muster/gateway"
	"github.com/muster/muster/gateway/limit"
	"github.com/muster/muster/gateway/socket"
	"github.com/muster/muster/gateway/token"
	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/embedded"
	"github.com/muster/muster/internal/protocol"
)

// patience bounds a wait that only a fault makes long.
const patience = 30 * time.Second

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// site is a gateway on a port, in front of a real service.
type site struct {
	*gateway.Server
	t       *testing.T
	nats    *embedded.Server
	service *bus.Service
	backend gateway.Backend
}

// unattached returns a site whose gateway has yet to be given its backend.
func unattached(t *testing.T, cfg gateway.Config) *site {
	t.Helper()
	s := &site{t: t}
	var err error
	s.nats, err = embedded.Start(embedded.Options{Dir: t.TempDir(), Sync: time.Minute})
	check(t, err)
	t.Cleanup(s.nats.Shutdown)
	queued, err := modes.Parse([]byte("duel: {settings: {max_players: 2}, queue: {rating_gap: {0s: 100, 1m: any}}}"))
	check(t, err)
	s.service, err = bus.Start(t.Context(), s.connect(nats.CustomInboxPrefix(access.ServiceInbox("muster"))), bus.Config{Embedded: true, Version: "test", Modes: modes.NewCurrent(queued)})
	check(t, err)
	t.Cleanup(func() { check(t, s.service.Stop(context.Background())) })
	s.backend = gateway.Backend{Bus: s.service, Ready: s.service.Ready, Metrics: s.service.Metrics(), Console: says("console")}
	s.use(client.Options{})

	cfg.Pages, cfg.Version = says("page"), "test"
	s.Server, err = gateway.Start("127.0.0.1:0", nil, cfg)
	check(t, err)
	t.Cleanup(s.Close)
	return s
}

func start(t *testing.T, cfg gateway.Config) *site {
	t.Helper()
	s := unattached(t, cfg)
	s.Attach(s.backend)
	return s
}

// startWithPlayers returns a site that has sockets and guests.
func startWithPlayers(t *testing.T, cfg gateway.Config) *site {
	t.Helper()
	s, clock := unattached(t, cfg), clockwork.NewFakeClockAt(time.Now())
	b := &s.backend
	var err error
	b.Tokens, err = token.New(t.Context(), token.Config{Secrets: []string{strings.Repeat("s", 32)}, RevokedAt: b.Bus.RevokedAt, Clock: clock})
	check(t, err)
	b.Guests = limit.NewPlayers(limit.Options{}, clock)
	b.Sockets, err = socket.Start(socket.Config{Client: b.Client, Namespace: "muster", Bus: b.Bus, Tokens: b.Tokens, Limits: b.Guests, Clock: clock})
	check(t, err)
	t.Cleanup(b.Sockets.Stop)
	s.Attach(*b)
	return s
}

// use puts another client behind a gateway that has yet to be attached.
func (s *site) use(options client.Options) {
	s.backend.Client = s.client(options)
}

func says(text string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) })
}

func (s *site) connect(options ...nats.Option) *nats.Conn {
	s.t.Helper()
	conn, err := s.nats.Connect(options...)
	check(s.t, err)
	s.t.Cleanup(conn.Close)
	return conn
}

func (s *site) client(options client.Options) *client.Client {
	s.t.Helper()
	c, err := client.New(s.connect(), options)
	check(s.t, err)
	return c
}

// open sends "METHOD /path" with headers written as "Name: value". The caller closes the body.
func (s *site) open(route, body string, headers ...string) *http.Response {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	s.t.Cleanup(cancel)
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(ctx, method, s.URL()+path, strings.NewReader(body))
	check(s.t, err)
	for _, header := range headers {
		switch name, value, _ := strings.Cut(header, ": "); name {
		case "Host":
			req.Host = value
		case "Transfer-Encoding":
			req.ContentLength = -1
		default:
			req.Header.Set(name, value)
		}
	}
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	check(s.t, err)
	return resp
}

type answer struct {
	status int
	header http.Header
	body   string
	// code is the refusal's, if the body has the protocol's error shape.
	code string
}

func (s *site) ask(route, body string, headers ...string) answer {
	s.t.Helper()
	resp := s.open(route, body, headers...)
	data, err := io.ReadAll(resp.Body)
	check(s.t, err)
	check(s.t, resp.Body.Close())
	a := answer{status: resp.StatusCode, header: resp.Header, body: string(data)}
	var status protocol.Status
	if resp.Header.Get("Content-Type") == "application/json" && json.Unmarshal(data, &status) == nil &&
		!status.OK && status.Error != nil && status.Error.Message != "" {
		a.code = status.Error.Code
	}
	return a
}

func (s *site) expect(status int, code, route, body string, headers ...string) answer {
	s.t.Helper()
	a := s.ask(route, body, headers...)
	if a.status != status || a.code != code {
		s.t.Errorf("%.80s %.80q %q: got %d %.300s, want %d %s", route, body, headers, a.status, a.body, status, code)
	}
	return a
}

func (a answer) has(t *testing.T, text string) {
	t.Helper()
	if !strings.Contains(a.body, text) {
		t.Errorf("got %.400s, want it to hold %s", a.body, text)
	}
}

const commands = "POST /v1/lobbies/eu-1/commands"

// play sends commands to the lobby eu-1 over NATS, each of which must be accepted.
func (s *site) play(bodies ...string) {
	s.t.Helper()
	for _, body := range bodies {
		_, err := s.backend.Client.SendJSON(s.t.Context(), "eu-1", []byte(body))
		check(s.t, err)
	}
}
