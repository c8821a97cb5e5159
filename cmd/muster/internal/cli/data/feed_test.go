package data_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muster/muster/cmd/muster/internal/cli/clitest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got\n%s\nwant\n%s", what, got, want)
	}
}

func TestFeedGoesOnFromItsCursorFile(t *testing.T) {
	s, file := clitest.Serve(t), filepath.Join(t.TempDir(), "cursor")
	feed := func(flags string) string { return s.Ask("feed "+flags+" --cursor-file", file).Succeeds() }
	printed := feed("")
	s.Ask("send a create players=ana").Prints(0)
	printed += feed("")
	s.Ask("send a join bo").Prints(0)

	// An editor on Windows may save the file as UTF-16, with CRLF.
	cursor, err := os.ReadFile(file)
	must(t, err)
	wide := strings.Join(strings.Split(strings.TrimSpace(string(cursor))+"\r\n", ""), "\x00")
	must(t, os.WriteFile(file, []byte("\xff\xfe"+wide+"\x00"), 0o600))
	printed += feed("--from now")
	same(t, "the feed", printed+feed(""), s.Ask("export a").Prints(0).Out)
	same(t, "the feed of one type", s.Ask("feed --types lobby_created").Succeeds(), strings.SplitAfter(printed, "\n")[0])
	same(t, "the feed from now", s.Ask("feed --from now").Succeeds(), "")

	other := clitest.Serve(t)
	other.Ask("feed --cursor-file", file).Complains(1, "cursor_expired")
	other.Ask("feed --json --cursor-file", file).Prints(1, `"code":"cursor_expired"`)
}

func TestFeedPrintsNothingUnlessItCanKeepItsPlace(t *testing.T) {
	s, dir := clitest.Serve(t), t.TempDir()
	s.Ask("send a create").Prints(0)
	s.Ask("feed --cursor-file", dir).Complains(1, "is a folder")
	s.Ask("feed --cursor-file", filepath.Join(dir, "missing", "cursor")).Complains(1, "saving the cursor")
	for _, text := range []string{"my notes\n", "notes"} {
		notes := filepath.Join(dir, "notes")
		must(t, os.WriteFile(notes, []byte(text), 0o600))
		s.Ask("feed --cursor-file", notes).Complains(1, "cursor")
		kept, err := os.ReadFile(notes)
		must(t, err)
		same(t, "a file that holds no cursor", string(kept), text)
	}
	s.Ask("feed --from yesterday").Complains(2, "--from")
	s.Ask("feed --types match_endd").Complains(1, `did you mean "match_ended"`)
}

func TestFeedFollowsThroughAnOutage(t *testing.T) {
	dir := t.TempDir()
	s := clitest.Serve(t, "--data", dir)
	s.Ask("send a create").Prints(0)
	feed := s.Follow("feed --follow --timeout 1s")
	s.Stop()
	feed.AwaitOutput("trying again")
	s = clitest.Serve(t, "--data", dir, "--listen", strings.TrimPrefix(s.NATS, "nats://"))
	s.Ask("send a join ana").Prints(0)
	feed.AwaitOutput("player_joined")
	if status := feed.Stop(); status != 0 {
		t.Errorf("the feed ended with status %d", status)
	}
	same(t, "the feed", feed.Wait().Out, s.Ask("export a").Prints(0).Out)
}
