package lobby_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/muster/muster/cmd/muster/internal/cli/clitest"
)

func TestListFiltersAndFindsByCode(t *testing.T) {
	s := clitest.Serve(t)
	s.Ask("list --json").Prints(0, `{"ok":true,"lobbies":[]}`)
	s.Ask("send a create attributes.mode=ctf;hard attributes.region=eu settings.max_players=2").Prints(0)
	s.Ask("send b create attributes.region=eu").Prints(0)
	code := regexp.MustCompile(`code=(\w+)`).FindStringSubmatch(s.Ask("send c create settings.visibility=private players=ana").Out)[1]
	for flags, want := range map[string][]string{
		"": {"a", "b"}, "--limit 1": {"a"}, "--free-seats 3": {"b"}, "--player ana": {"c"}, "--phase started": nil,
		"--attribute region=eu --attribute mode=ctf;hard": {"a"}, "--code " + code: {"c"},
	} {
		if got := regexp.MustCompile(`(?m)^[abc]\b`).FindAllString(s.Ask("list "+flags).Prints(0).Out, -1); !slices.Equal(got, want) {
			t.Errorf("list %s gave %v, want %v", flags, got, want)
		}
	}
	s.Ask("list --code 000000 --json").Prints(1, `"code":"lobby_not_found"`)
	s.Ask("list --code 000000 --phase open").Complains(2, "--code")
}

func TestListAllGivesAPlayersPastLobbiesToo(t *testing.T) {
	s := clitest.Serve(t)
	s.Ask("send old create players=ana").Prints(0)
	s.Ask("send old close").Prints(0)
	s.Ask("send new create players=ana").Prints(0)
	if out := s.Ask("list --player ana --all").Succeeds(); !regexp.MustCompile(`^LOBBY +JOINED +LEFT +REASON\nnew +\S+Z +- +-\nold +\S+Z +\S+Z +closed\n$`).MatchString(out) {
		t.Errorf("got\n%s", out)
	}
	s.Ask("list --player ana --all --limit 1 --json").Prints(0, `{"ok":true,"lobbies":[{"lobby":"new",`, `"left_at":null,"left_reason":null}]}`)
	s.Ask("list --player bo --all --json").Prints(0, `{"ok":true,"lobbies":[]}`)
	s.Ask("list --all").Complains(2, "--all needs --player")
	s.Ask("list --all --player ana --phase open").Complains(2, "no other filter")
}
