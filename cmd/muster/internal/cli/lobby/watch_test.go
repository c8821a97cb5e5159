package lobby_test

import (
	"regexp"
	"testing"

	"github.com/muster/muster/cmd/muster/internal/cli/clitest"
)

func TestWatchPrintsAMessageALineUntilTheClose(t *testing.T) {
	s := clitest.Serve(t)
	s.Ask("send eu-1 create players=ana").Prints(0)
	watch := s.Follow("watch eu-1 --json --player ana --only lobby,record,notification")
	s.Ask("send eu-1 ui_ready ana").Prints(0)
	s.Ask("send eu-1 close").Prints(0)
	ended := watch.Wait()
	got := regexp.MustCompile(`(?m)^\{"kind":"(\w+)",.*?"revision":(\d+),.*\}$`).ReplaceAllString(ended.Out, "$1@$2")
	if want := "lobby@1\nrecord@2\nnotification@2\nrecord@3\nlobby@3\n"; ended.Status != 0 || got != want {
		t.Errorf("it exited with %d after\n%swant 0 after\n%s", ended.Status, got, want)
	}
}

func TestWatchTellsPeopleAndEndsOnASignal(t *testing.T) {
	s := clitest.Serve(t)
	s.Ask("watch eu-1").Complains(1, "--wait")
	s.Ask("send eu-1 create players=ana").Prints(0)
	s.Ask("send eu-1 ready bo").Prints(1)
	watch := s.Follow("watch eu-1 --after 1")
	watch.AwaitOutput("refused")
	watch.Stop()
	watch.Wait().Prints(0,
		"   2  countdown     open, round 1, waiting for ana (not_ready)\n", "   2  roster        Team A: ana\n",
		"   2  record        ready player=bo\n                      refused not_a_member: ")
}
