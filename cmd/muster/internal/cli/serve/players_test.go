package serve_test

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/muster/muster/cmd/muster/internal/cli/clitest"
)

var playerSecret = strings.Repeat("s", 32)

func writeModes(t *testing.T, text string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "modes.yaml")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestAGuestCreatesALobbyThroughThePublicListener(t *testing.T) {
	s := clitest.Serve(t, "--public", "127.0.0.1:0", "--guests", "--player-secret", playerSecret, "--modes", writeModes(t, "duo: {}"), "--log-level", "debug")
	public := clitest.Web{T: t, HTTP: regexp.MustCompile(`Players +(\S+)`).FindStringSubmatch(s.Out.String())[1]}
	public.Expect(404, "unknown_route", "/v1/lobbies", "", "")
	guest := public.Request("/v1/guests", `{"name":"Ana"}`, "")
	defer func() { _ = guest.Body.Close() }()
	body, _ := io.ReadAll(guest.Body)
	token := regexp.MustCompile(`"token":"(.*?)"`).FindSubmatch(body)[1]

	conn, _, err := websocket.Dial(t.Context(), public.HTTP+"/v1/socket", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	exchange := func(send, want string) {
		t.Helper()
		var frame []byte
		for err = conn.Write(t.Context(), websocket.MessageText, []byte(send)); err == nil && !strings.Contains(string(frame), want); {
			_, frame, err = conn.Read(t.Context())
		}
		if err != nil {
			t.Fatalf("no %s came: %v", want, err)
		}
	}
	exchange(`{"op":"hello","token":"`+string(token)+`"}`, "welcome")
	exchange(`{"op":"call","call":"lobbies.create","body":{"mode":"duo"}}`, `"name":"Ana"`)
	s.Expect(200, "muster_sockets 1", "/metrics", "", "")
	if s.Stop(); strings.Contains(s.Log.String(), string(token)) {
		t.Errorf("the token is in the log: %s", &s.Log)
	}
}

func TestWrongPlayerFlagsAreRefusedBeforeAnythingIsOpened(t *testing.T) {
	for want, flags := range map[string][]string{
		"at least 32 bytes":              {"--player-secret", "short"},
		"--guests needs --player-secret": {"--guests"},
		"go together":                    {"--player-jwks", "http://127.0.0.1:1/keys", "--player-issuer", "studio"},
		"is not an origin":               {"--allow-origin", "game.example"},
		"neither an address":             {"--trusted-proxy", "proxy"},
		"--max-sockets must be above 0":  {"--max-sockets", "0"},
		`mode "duo"`:                     {"--modes", writeModes(t, "duo: {settings: {max_players: 0}}")},
	} {
		clitest.Run(t, "", append([]string{"serve", "--data", t.TempDir(), "--listen", "off", "--http", "127.0.0.1:0"}, flags...)...).Complains(2, want)
	}
}
