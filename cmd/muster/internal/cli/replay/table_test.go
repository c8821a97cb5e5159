package replay_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/muster/muster/cmd/muster/internal/cli/clitest"
)

func tableOf(t *testing.T, arguments string) string {
	t.Helper()
	return clitest.Run(t, "", strings.Fields("export --table "+strings.ReplaceAll(arguments, "./", historiesFolder))...).Succeeds()
}

func TestTheTablesOfTheRecordedHistoriesReadAsTheyDid(t *testing.T) {
	for _, table := range []string{"matches", "players", "picks"} {
		matchHistoryGolden(t, table+".csv", tableOf(t, table+" ./drafted-match.jsonl ./arena-match.jsonl ./private-lobby.jsonl"))
	}
}

func TestATableHasTheRowsFromSinceToJustBeforeUntil(t *testing.T) {
	got := tableOf(t, "picks ./drafted-match.jsonl --since 2026-03-01T13:01:08.2+01:00 --until 2026-03-01T12:01:48.2")
	want := "lobby,round,at,player,team,do,of,choice,how\n" +
		"drafted-match,1,2026-03-01T12:01:08.2Z,ana,0,pick,characters,moth,drawn\n" +
		"drafted-match,1,2026-03-01T12:01:28.2Z,bo,1,pick,characters,onyx,drawn\n"
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestATableOfAServiceIsThatOfItsExport(t *testing.T) {
	s := clitest.Serve(t)
	s.Ask("send a create").Succeeds()
	s.Ask("send b create").Succeeds()
	s.Ask("send b join", "player==1+1").Succeeds()
	s.Ask("send a join ana").Succeeds()
	live := s.Ask("export --table players --since 1h").Succeeds()
	if rows := strings.Split(live, "\n"); len(rows) != 4 || !strings.HasPrefix(rows[1], "a,ana,0,") || !strings.HasPrefix(rows[2], "b,'=1+1,0,") {
		t.Errorf("the table is\n%s", live)
	}
	if filed := clitest.Run(t, s.Ask("export --all").Succeeds(), "export", "--table", "players", "-").Succeeds(); filed != live {
		t.Error(cmp.Diff(live, filed))
	}
}

func TestATableKeepsTheRowsOfOtherLobbiesPastDamage(t *testing.T) {
	lines := strings.SplitAfter(recordedHistory(t, "never-started"), "\n")
	damaged := strings.Join(lines[:3], "") + strings.Join(lines[4:], "") + recordedHistory(t, "drafted-match")
	result := clitest.Run(t, damaged, "export", "--table", "matches", "-")
	result.Mentions(1, "there is a gap", ",played,")
}

func TestWrongTableFlagsAreUsageErrors(t *testing.T) {
	for flags, want := range map[string]string{
		"--table teams -":                                       `no table "teams" among matches, picks, players`,
		"--table picks - --since yesterday":                     "--since takes a date",
		"--table picks - --since 2026-02-01 --until 2026-01-01": "--until is before --since",
		"- --since 1h":                                          "go with --table",
		"a.jsonl b.jsonl":                                       "only --table takes several",
	} {
		clitest.Run(t, "", strings.Fields("export "+flags)...).Complains(2, want)
	}
}
