package main

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/embedded/testcert"
)

// serveOutput is what a running serve has printed so far.
type serveOutput struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *serveOutput) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *serveOutput) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// serveRun is one run of muster serve in this process.
type serveRun struct {
	t        *testing.T
	out, log serveOutput
	signal   context.CancelFunc
	exited   chan struct{}
	status   int

	nats, http string
	transport  http.Transport
}

// launchServe uses free ports and a new data folder, unless the flags give others.
func launchServe(t *testing.T, flags ...string) *serveRun {
	t.Helper()
	args := []string{"serve", "--http", "127.0.0.1:0"}
	if !slices.Contains(flags, "--nats") {
		args = append(args, "--listen", "127.0.0.1:0", "--data", t.TempDir())
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	s := &serveRun{t: t, signal: cancel, exited: make(chan struct{})}
	s.transport.DisableKeepAlives = true
	go func() {
		defer close(s.exited)
		s.status = run(ctx, append(args, flags...), &terminal{in: strings.NewReader(""), out: &s.out, err: &s.log})
	}()
	t.Cleanup(func() { s.stop() })
	return s
}

func startServe(t *testing.T, flags ...string) *serveRun {
	t.Helper()
	s := launchServe(t, flags...)
	s.await(func() bool { return s.out.String() != "" })
	s.nats = regexp.MustCompile(`(nats|tls)://\S+`).FindString(s.out.String())
	s.http = regexp.MustCompile(`https?://\S+`).FindString(s.out.String())
	return s
}

func (s *serveRun) await(holds func() bool) {
	s.t.Helper()
	for !holds() {
		select {
		case <-s.exited:
			s.t.Fatalf("serve exited with %d:\n%s", s.status, &s.log)
		case <-time.After(2 * time.Millisecond):
		}
	}
}

func (s *serveRun) stop() int {
	s.signal()
	<-s.exited
	return s.status
}

func (s *serveRun) request(path, body, token string) *http.Response {
	s.t.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.http+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := s.transport.RoundTrip(req)
	if err != nil {
		s.t.Fatal(err)
	}
	return resp
}

// expect posts a body, or gets if there is none.
func (s *serveRun) expect(status int, holds, path, body, token string) {
	s.t.Helper()
	resp := s.request(path, body, token)
	defer func() { _ = resp.Body.Close() }()
	if got, err := io.ReadAll(resp.Body); err != nil || resp.StatusCode != status || !strings.Contains(string(got), holds) {
		s.t.Errorf("%s %s: got %d %.300s (%v), want %d with %s", path, body, resp.StatusCode, got, err, status, holds)
	}
}

// client runs a client command against the service, which must succeed.
func (s *serveRun) client(args ...string) string {
	s.t.Helper()
	var out serveOutput
	if status := run(s.t.Context(), append(args, "--server", s.nats), &terminal{out: &out, err: &out}); status != 0 {
		s.t.Fatalf("muster %v exited with %d: %s", args, status, &out)
	}
	return out.String()
}

const serveCommands = "/v1/lobbies/eu-1/commands"

func TestServeSaysWhereToConnectDrainsAndKeepsItsLobbies(t *testing.T) {
	data := filepath.Join(t.TempDir(), "new", "folder")
	s := startServe(t, "--data", data, "--max-store", "1.5GiB", "--retention", "48h")
	s.expect(200, `"ok":true`, "/readyz", "", "")
	s.expect(200, "<html", "/", "", "")
	s.expect(404, "unknown_route", "/debug/pprof/", "", "")
	s.expect(200, "lobby_created", serveCommands, `{"id":"first","type":"create"}`, "")
	s.client("send", "eu-1", "join", "ana")

	stream := s.request("/v1/lobbies/eu-1/stream", "", "")
	defer func() { _ = stream.Body.Close() }()
	if status := s.stop(); status != 0 {
		t.Errorf("it exited with %d: %s", status, &s.log)
	}
	if events, err := io.ReadAll(stream.Body); err != nil || !strings.Contains(string(events), "the service is stopping") {
		t.Errorf("the stream ended with %v after %s", err, events)
	}
	for line := range strings.Lines(s.log.String()) {
		if !jsontext.Value(line).IsValid() || !strings.Contains(line, `"level":"info"`) {
			t.Errorf("a quiet run logged %s", line)
		}
	}
	if log := s.log.String(); !strings.Contains(log, s.nats) || !strings.Contains(log, s.http) {
		t.Errorf("the log lacks the URLs: %s", log)
	}

	s = startServe(t, "--data", data, "--retention", "48h", "--sync", "1s")
	s.expect(200, `"duplicate":true`, serveCommands, `{"id":"first","type":"create"}`, "")
	s.expect(200, `"id":"ana"`, "/v1/lobbies/eu-1/roster", "", "")
}

func TestServeTurnsOffEitherListener(t *testing.T) {
	for _, off := range []string{"off", ""} {
		if s := startServe(t, "--http", off); s.http != "" || !strings.Contains(s.client("send", "eu-1", "create", "--json"), "lobby_created") {
			t.Errorf("--http %q printed %s", off, &s.out)
		}
	}
	s := startServe(t, "--listen", "off")
	if s.expect(200, "lobby_created", serveCommands, `{"type":"create"}`, ""); s.nats != "" {
		t.Errorf("--listen off printed %s", &s.out)
	}
}

func TestServeAnswersToEachInboxPrefix(t *testing.T) {
	s := startServe(t, "--inbox-prefix", "first", "--inbox-prefix", "second")
	for _, prefix := range []string{"first", "second"} {
		conn, err := nats.Connect(s.nats, nats.CustomInboxPrefix(prefix))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(conn.Close)
		if _, err := conn.Request("muster.api.info", nil, 30*time.Second); err != nil {
			t.Errorf("%s: %v", prefix, err)
		}
	}
}

func TestServeGuardsBothListenersWithTokensAndTLS(t *testing.T) {
	cert, key := testcert.New(t)
	t.Setenv("MUSTER_ADMIN_TOKEN", "admin-secret")
	s := startServe(t, "--tls-cert", cert, "--tls-key", key, "--game-token", "game-secret", "--observer-token", "observer-secret",
		"--namespace", "staging", "--pprof", "--log-level", "debug")
	roots, err := access.LoadCA(cert)
	if err != nil {
		t.Fatal(err)
	}
	s.transport.TLSClientConfig, s.transport.ForceAttemptHTTP2 = &tls.Config{RootCAs: roots}, true
	s.client("send", "eu-1", "create", "password=lobby-secret", "--token", "game-secret", "--ca", cert, "--namespace", "staging")
	s.expect(200, `"has_password":true`, "/v1/lobbies/eu-1/lobby", "", "observer-secret")
	s.expect(401, "unauthorized", "/v1/lobbies/eu-1/lobby", "", "wrong-secret")
	s.expect(403, "unauthorized", serveCommands, `{"type":"close"}`, "observer-secret")
	s.expect(200, "goroutine", "/debug/pprof/", "", "admin-secret")
	s.expect(200, "staging.cmd.", "/v1/asyncapi.json", "", "game-secret")
	s.expect(200, "lobby_closed", serveCommands, `{"type":"close"}`, "game-secret")
	s.expect(200, "event: end", "/v1/lobbies/eu-1/stream", "", "observer-secret")
	s.stop()
	if all := s.out.String() + s.log.String(); strings.Contains(all, "secret") || !strings.Contains(all, "tls://") || !strings.Contains(all, "https://") {
		t.Errorf("it printed %s", all)
	}
}

func TestServeLoadsCatalogsAndKeepsTheDemosToItself(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a=b,c.yaml")
	if err := os.WriteFile(path, []byte("characters: [{id: knight, index: 0, colour: red}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := startServe(t, "--catalog", path, "--catalog", "csv=../../fixtures/catalogs/arena.csv,json=../../fixtures/catalogs/arena.json")
	for name, character := range map[string]string{"default": "knight", "csv": "warden", "json": "warden"} {
		s.expect(200, character, "/v1/api/catalog.list", `{"name":"`+name+`"}`, "")
	}
	if !strings.Contains(s.log.String(), "colour") {
		t.Errorf("the warning is not in the log: %s", &s.log)
	}

	s = startServe(t, "--demo")
	s.expect(200, "warden", "/v1/api/catalog.list", `{"name":"demo"}`, "")
	s.expect(200, `"catalog":null`, serveCommands, `{"type":"create"}`, "")
	s.await(func() bool { return strings.Count(s.client("list"), "demo-") == 4 })
	if status := s.stop(); status != 0 || strings.Contains(s.log.String(), `"level":"warn"`) {
		t.Errorf("it exited with %d: %s", status, &s.log)
	}
}

func TestAWorkerServesOnAnotherNATSServer(t *testing.T) {
	engine, err := server.NewServer(&server.Options{Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), NoSigs: true})
	if err != nil {
		t.Fatal(err)
	}
	engine.Start()
	t.Cleanup(engine.Shutdown)
	s := startServe(t, "--nats", strings.Replace(engine.ClientURL(), "//", "//service:url-secret@", 1))
	s.expect(200, "lobby_created", serveCommands, `{"type":"create"}`, "")
	s.client("send", "eu-1", "join", "ana")
	s.expect(200, `"ok":true`, "/readyz", "", "")
	if status := s.stop(); status != 0 || strings.Contains(s.out.String()+s.log.String(), "secret") {
		t.Errorf("it exited with %d and printed %s%s", status, &s.out, &s.log)
	}
}

// takenPort returns a port that hangs up on whoever connects, as a proxy does whose server is not up yet.
func takenPort(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var accepting sync.WaitGroup
	accepting.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
	})
	return listener.Addr().String()
}

func TestAWorkerIsAliveButNotReadyWhileItWaits(t *testing.T) {
	s := launchServe(t, "--nats", "nats://url-secret@"+takenPort(t))
	s.await(func() bool { return strings.Contains(s.log.String(), "waiting for NATS") })
	s.http = regexp.MustCompile(`http://[^"]+`).FindString(s.log.String())
	s.expect(200, `"ok":true`, "/healthz", "", "")
	s.expect(503, "unavailable", "/readyz", "", "")
	if status := s.stop(); status != 0 || s.out.String() != "" || strings.Contains(s.log.String(), "secret") {
		t.Errorf("it exited with %d and printed %s%s", status, &s.out, &s.log)
	}
}

func TestServeRefusesToStartWithOneClearLine(t *testing.T) {
	taken, held, file := takenPort(t), t.TempDir(), filepath.Join(t.TempDir(), "bad.yaml")
	if err := os.WriteFile(file, []byte("characters: [{id: a, index: 0}, {id: b, index: 0}]"), 0o600); err != nil {
		t.Fatal(err)
	}
	startServe(t, "--data", held)
	const arena = "../../fixtures/catalogs/arena.yaml"
	for _, c := range []struct {
		status int
		says   string
		flags  []string
	}{
		{1, "--http", []string{"--http", taken}},
		{1, "--listen", []string{"--listen", taken}},
		{1, "host:port", []string{"--http", "8420"}},
		{1, "without credentials", []string{"--http", "0.0.0.0:0"}},
		{1, "without credentials", []string{"--http", ":0"}},
		{1, "without credentials", []string{"--listen", "0.0.0.0:0"}},
		{1, "bad.yaml", []string{"--data", filepath.Join(file, "data")}},
		{1, held, []string{"--data", held}},
		{1, "index 0", []string{"--catalog", file}},
		{1, "missing.yaml", []string{"--catalog", "missing.yaml"}},
		{1, "missing.pem", []string{"--tls-cert", "missing.pem", "--tls-key", "missing.pem"}},
		{2, "--sync cannot", []string{"--nats", taken, "--sync", "always"}},
		{2, "--listen cannot", []string{"--nats", taken, "--listen", "127.0.0.1:0"}},
		{2, "--data cannot", []string{"--nats", taken, "--data", held}},
		{2, "--game-token", []string{"--token", "secret"}},
		{2, "same token", []string{"--game-token", "secret", "--admin-token", "secret"}},
		{2, "always or a duration", []string{"--sync", "sometimes"}},
		{2, "10GiB", []string{"--max-store", "1,5GB"}},
		{2, "--retention", []string{"--retention", "0s"}},
		{2, "cluster", []string{"--replicas", "3"}},
		{2, "together", []string{"--tls-cert", file}},
		{2, "namespace", []string{"--namespace", "a.b"}},
		{2, "inbox prefix", []string{"--inbox-prefix", "_muster.log"}},
		{2, "nobody could connect", []string{"--listen", "off", "--http", "off"}},
		{2, "NAME=", []string{"--catalog", arena, "--catalog", arena}},
		{2, "another name", []string{"--demo", "--catalog", "demo=" + arena}},
	} {
		s := launchServe(t, c.flags...)
		<-s.exited
		got := s.log.String()
		oneLine := strings.Count(got, "\n") == 1 || c.says == "index 0"
		if s.status != c.status || !strings.Contains(got, c.says) || !oneLine || strings.Contains(got, "secret") || s.out.String() != "" {
			t.Errorf("%v: exited with %d and %q, want %d and %q", c.flags, s.status, got, c.status, c.says)
		}
	}
}

func TestMaxStoreReadsSizes(t *testing.T) {
	for text, want := range map[string]byteSize{"10GiB": 10 << 30, "500MB": 500e6, "1.5 gib": 3 << 29, "4096": 4096, "0": 0} {
		var got byteSize
		if err := got.UnmarshalText([]byte(text)); err != nil || got != want {
			t.Errorf("%s: got %d and %v, want %d", text, got, err, want)
		}
	}
}
