package lobby_test

import (
	"testing"

	"github.com/muster/muster/cmd/muster/internal/cli/clitest"
)

func TestGetShowsAViewAsAMemberSeesIt(t *testing.T) {
	s := clitest.Serve(t)
	s.Ask("send eu-1 create players=ana,7").Prints(0)
	s.Ask("send eu-1 ui_ready 7").Prints(0)
	s.Ask("get eu-1 roster").Prints(0, "eu-1: roster at revision 2\n", "  1      Team B  Team.1  7\n")
	for _, member := range []string{"7", "--player 7", "player=7"} {
		s.Ask("get eu-1 notifications --json "+member).Prints(0, `"viewer":"7"`)
	}
	s.Ask("get eu-1 notifications 7 --after 2 --json").Prints(0, `"released":[]`)
	s.Ask("get eu-1 notifications").Complains(1, "not_a_member")
	s.Ask("get eu-1 rooster").Complains(1, `did you mean "roster"`)
	s.Ask("get eu-2 roster --json").Prints(1, `"code":"lobby_not_found"`)
}

func TestGetWithoutAViewGivesASummary(t *testing.T) {
	s := clitest.Serve(t)
	s.Ask("send eu-1 create players=ana,bo attributes.mode=ctf settings.playlist=harbor").Prints(0)
	s.Ask("send eu-1 join cy role=spectator").Prints(0)
	s.Ask("send eu-1 pick_character bo character=viper").Prints(0)
	s.Ask("send eu-1 ready bo").Prints(0)
	s.Ask("get eu-1").Prints(0, "eu-1 at revision 4\n", "open, round 1, waiting for ana (not_ready)\n", " 2/16\n", "(public)\n", " harbor\n", " mode=ctf\n", `
TEAM    PLAYER  NAME  CHARACTER  STATE
Team A  ana     ana   -          connected, host
Team B  bo      bo    viper      ready
-       cy      cy    -          spectator
`)
	s.Ask("get eu-1 player=bo --json").Prints(0, `{"ok":true,"lobby":"eu-1","revision":4,"views":{"countdown":{`, `"can_damage"`)
	s.Ask("get eu-2").Complains(1, "lobby_not_found")
	s.Ask("get eu-2 --json").Prints(1, `"code":"lobby_not_found"`)
}
