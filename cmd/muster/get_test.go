package main

import "testing"

func TestGetShowsAViewAsAMemberSeesIt(t *testing.T) {
	s := startServe(t)
	s.ask("send eu-1 create players=ana,7").prints(0)
	s.ask("send eu-1 ui_ready 7").prints(0)
	s.ask("get eu-1 roster").prints(0, "eu-1: roster at revision 2\n", "  1      Team B  Team.1  7\n")
	for _, member := range []string{"7", "--player 7", "player=7"} {
		s.ask("get eu-1 notifications --json "+member).prints(0, `"viewer":"7"`)
	}
	s.ask("get eu-1 notifications 7 --after 2 --json").prints(0, `"released":[]`)
	s.ask("get eu-1 notifications").complains(1, "not_a_member")
	s.ask("get eu-1 rooster").complains(1, `did you mean "roster"`)
	s.ask("get eu-2 roster --json").prints(1, `"code":"lobby_not_found"`)
}

func TestColumnsAlignByWidthOnScreen(t *testing.T) {
	if got, want := alignRows([][]string{{"侍", "1"}, {"abc", "2"}}), "侍   1\nabc  2\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
