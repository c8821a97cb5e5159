package lobby_test

import (
	"strings"
	"testing"

	"github.com/muster/muster/cmd/muster/internal/cli/clitest"
)

func TestPlayersTextCannotActOnATerminal(t *testing.T) {
	s := clitest.Serve(t)
	const hostile = "\x1b[2J\u009b31m\u202e\r\nfake"
	for _, r := range []clitest.Result{
		s.Ask("send eu-1 create", "attributes."+hostile+"="+hostile, "settings.playlist=a\u202eb"),
		s.Ask("send eu-1 join", "a\u202eb", "attributes.x="+hostile, "source="+hostile),
		s.Ask("send eu-1 pick_character", "a\u202eb", "character=c\u202ed"), s.Ask("send eu-1 ready", "c\u202ed"),
		s.Ask("get eu-1"), s.Ask("get eu-1 --json"), s.Ask("get eu-1 roster"), s.Ask("get eu-1 lobby"), s.Ask("get eu-1 lobby --json"), s.Ask("list"), s.Ask("list --json"),
		s.Ask("send eu-1 close --json", "id="+hostile), s.Ask("watch eu-1 --after 0"), s.Ask("watch eu-1 --after 0 --json"),
	} {
		if text := r.Out + r.Err; strings.ContainsAny(text, "\x1b\u009b\u202e\r") || strings.Contains(text, "\nfake") || !strings.Contains(text, `\u202e`) {
			t.Errorf("it printed %q", text)
		}
	}
}
