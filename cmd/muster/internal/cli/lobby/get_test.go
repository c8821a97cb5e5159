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
