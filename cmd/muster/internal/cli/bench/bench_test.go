package bench_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/muster/muster/cmd/muster/internal/cli/bench/load"
	"github.com/muster/muster/cmd/muster/internal/cli/clitest"
	"github.com/muster/muster/internal/testkit/testcert"
)

func TestBenchPlaysWholeLivesBesideTheBaseline(t *testing.T) {
	s := clitest.Serve(t, "--catalog", clitest.Root+"fixtures/catalogs/arena.yaml")
	var got load.Lives
	out := s.Ask("bench --lobbies 2 --rounds 1 --duration 500ms --json --metrics", s.HTTP+"/metrics").Prints(0).Out
	if err := json.Unmarshal([]byte(out), &got); err != nil {
		t.Fatal(err)
	}
	if got.Commands.PerSecond == 0 || got.Subscriber.P50 == 0 || got.Commands.P99 < got.Commands.P50 ||
		got.Baseline == nil || *got.Ratio != got.Commands.PerSecond/got.Baseline.PerSecond || got.MemoryBytes == nil {
		t.Errorf("got %s", out)
	}

	var totals struct{ Records, Lobbies int }
	out = s.Ask("replay --all --verify --json").Prints(0).Out
	if err := json.Unmarshal([]byte(out), &totals); err != nil || totals.Lobbies == 0 || totals.Records != 35*totals.Lobbies {
		t.Errorf("a life is 35 commands, but the store holds %s", out)
	}
	if got.Commands.Count != totals.Records {
		t.Errorf("%d of %d commands were timed", got.Commands.Count, totals.Records)
	}
	s.Ask("list --json").Prints(0, `"lobbies":[]`)
	s.Ask("bench idle").Complains(2, "only the case lives")
	s.Ask("bench --players 1").Complains(2, "--players")
}

func TestBenchReadsMetricsBehindATokenAndTLS(t *testing.T) {
	cert, key := testcert.New(t)
	file := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(file, []byte("admin-secret\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := clitest.Serve(t, "--tls-cert", cert, "--tls-key", key, "--admin-token", "admin-secret")
	for _, token := range []string{"--token=admin-secret", "--token-file=" + file} {
		out := s.Ask("bench --lobbies 2 --rounds 1 --duration 200ms --json", token, "--ca", cert, "--metrics", s.HTTP+"/metrics").Prints(0).Out
		var got load.Lives
		if err := json.Unmarshal([]byte(out), &got); err != nil || got.MemoryBytes == nil {
			t.Errorf("got %s", out)
		}
	}
}

func TestBenchPlaysRankedMatchesToTheirResult(t *testing.T) {
	s := clitest.Serve(t)
	s.Ask("bench --workload ranked --lobbies 2 --rounds 1 --duration 200ms --json").Prints(0, `"workload":"ranked"`, `"players":10`)
	created := strings.Count(s.Ask("feed --types lobby_created").Succeeds(), "\n")
	if finished := strings.Count(s.Ask("feed --types match_ended").Succeeds(), `"reason":"finished"}]`); finished == 0 || finished != created {
		t.Errorf("%d of %d matches were finished", finished, created)
	}
	s.Ask("bench --workload ranked --players 8").Complains(2, "10 players")
	s.Ask("bench idle --workload ranked").Complains(2, "--workload")
	s.Ask("catalog load", clitest.Root+"fixtures/catalogs/arena.yaml").Prints(0)
	s.Ask("bench --workload ranked").Complains(1, "needs 20 characters")
}
