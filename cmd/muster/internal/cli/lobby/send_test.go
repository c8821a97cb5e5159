package lobby_test

import (
	"testing"

	"github.com/muster/muster/cmd/muster/internal/cli/clitest"
)

func TestSendPrintsEventsAndExitsByTheOutcome(t *testing.T) {
	s := clitest.Serve(t)
	s.Ask("send eu-1 create settings.max_players=2").Prints(0, "ok: eu-1 at revision 1\n", `team_created team=1 name="Team B"`)
	s.Ask("send eu-1 join ana id=j1", "name=Ana B").Prints(0, `player_joined player=ana name="Ana B"`)
	s.Ask("send eu-1 join ana id=j1 --json", "name=Ana B").Prints(0, `{"ok":true,`, `"revision":2`, `"duplicate":true`)
	s.Ask("send eu-1 keepalive id=k --timeout 5s source=a --json --namespace=muster expect_revision=1").Prints(1, `"id":"k"`, "revision_conflict")
	s.Ask("send eu-1 join ana").Prints(0, "nothing changed")
	s.Ask("send eu-1 ready bo").Complains(1, "not_a_member: ")
	s.Ask("send eu-1 ready bo --json").Prints(1, `{"ok":false,`, `"code":"not_a_member"`)
	s.Ask("send eu-1 jion bo").Complains(1, `did you mean "join"`)
	s.Ask("send eu-1 close by=").Complains(1, `"by"`)
	s.Ask("send eu.1 close --json").Prints(1, `"code":"invalid_command"`)
	s.Ask("send eu-1 join bo cy").Complains(2, `"cy" is not key=value`)
	s.Ask("send eu-1 join bo player=cy").Complains(2, `"player" is given twice`)
	s.Ask("send eu-1 join", "b\xffo").Complains(2, "UTF-8")
}
