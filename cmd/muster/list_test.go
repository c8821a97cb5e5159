package main

import (
	"regexp"
	"slices"
	"testing"
)

func TestListFiltersAndFindsByCode(t *testing.T) {
	s := startServe(t)
	s.ask("list --json").prints(0, `{"ok":true,"lobbies":[]}`)
	s.ask("send a create attributes.mode=ctf;hard attributes.region=eu settings.max_players=2").prints(0)
	s.ask("send b create attributes.region=eu").prints(0)
	code := regexp.MustCompile(`code=(\w+)`).FindStringSubmatch(s.ask("send c create settings.visibility=private players=ana").out)[1]
	for flags, want := range map[string][]string{
		"": {"a", "b"}, "--limit 1": {"a"}, "--free-seats 3": {"b"}, "--player ana": {"c"}, "--phase started": nil,
		"--attribute region=eu --attribute mode=ctf;hard": {"a"}, "--code " + code: {"c"},
	} {
		if got := regexp.MustCompile(`(?m)^[abc]\b`).FindAllString(s.ask("list "+flags).prints(0).out, -1); !slices.Equal(got, want) {
			t.Errorf("list %s gave %v, want %v", flags, got, want)
		}
	}
	s.ask("list --code 000000 --json").prints(1, `"code":"lobby_not_found"`)
	s.ask("list --code 000000 --phase open").complains(2, "--code")
}
