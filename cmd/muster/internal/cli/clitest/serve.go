package clitest

import (
	"crypto/tls"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Service is a run of muster serve.
type Service struct {
	*Process
	Web
	NATS string
}

// Launch starts muster serve, and does not wait for it. It uses free ports and a new data folder, unless the flags
// give others.
func Launch(t testing.TB, flags ...string) *Service {
	args := []string{"serve", "--http", "127.0.0.1:0"}
	if !slices.Contains(flags, "--nats") {
		args = append(args, "--listen", "127.0.0.1:0", "--data", t.TempDir())
	}
	return &Service{Process: Start(t, append(args, flags...)...), Web: Web{T: t}}
}

// Serve is [Launch], and returns once the service has said where to connect.
func Serve(t testing.TB, flags ...string) *Service {
	t.Helper()
	s := Launch(t, flags...)
	s.Await(func() bool { return s.Out.String() != "" })
	s.NATS = regexp.MustCompile(`(nats|tls)://\S+`).FindString(s.Out.String())
	s.HTTP = regexp.MustCompile(`https?://\S+`).FindString(s.Out.String())
	return s
}

// Ask runs a command against the service. Its arguments are the words of line, and then more.
func (s *Service) Ask(line string, more ...string) Result {
	return Run(s.T, "", append(append(strings.Fields(line), more...), "--server", s.NATS)...)
}

// Follow starts a command against the service, and returns once it has printed a line.
func (s *Service) Follow(line string, more ...string) *Process {
	s.T.Helper()
	p := Start(s.T, append(append(strings.Fields(line), more...), "--server", s.NATS)...)
	p.AwaitOutput("\n")
	return p
}

// Web makes HTTP requests to a service, each on a new connection.
type Web struct {
	T    testing.TB
	HTTP string
	TLS  *tls.Config
}

// Request posts a body, or gets if there is none. The caller closes the response's body.
func (s Web) Request(path, body, token string) *http.Response {
	s.T.Helper()
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	req, err := http.NewRequestWithContext(s.T.Context(), method, s.HTTP+path, strings.NewReader(body))
	if err != nil {
		s.T.Fatal(err)
	}
	req.Header.Set("Authorization", "Bearer "+token)
	resp, err := (&http.Transport{DisableKeepAlives: true, ForceAttemptHTTP2: true, TLSClientConfig: s.TLS}).RoundTrip(req)
	if err != nil {
		s.T.Fatal(err)
	}
	return resp
}

// Expect makes a request, and checks its status and that the response holds a text.
func (s Web) Expect(status int, holds, path, body, token string) {
	s.T.Helper()
	resp := s.Request(path, body, token)
	defer func() { _ = resp.Body.Close() }()
	if got, err := io.ReadAll(resp.Body); err != nil || resp.StatusCode != status || !strings.Contains(string(got), holds) {
		s.T.Errorf("%s %s: got %d %.300s (%v), want %d with %s", path, body, resp.StatusCode, got, err, status, holds)
	}
}
