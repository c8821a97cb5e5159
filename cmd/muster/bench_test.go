package main

import (
	"encoding/json"
	"testing"

	"github.com/muster/muster/cmd/muster/internal/load"
)

func TestBenchPlaysWholeLivesBesideTheBaseline(t *testing.T) {
	s := startServe(t, "--catalog", "../../fixtures/catalogs/arena.yaml")
	var got load.Lives
	out := s.ask("bench --lobbies 2 --rounds 1 --duration 500ms --json --metrics", s.http+"/metrics").prints(0).out
	if err := json.Unmarshal([]byte(out), &got); err != nil {
		t.Fatal(err)
	}
	if got.Commands.PerSecond == 0 || got.Subscriber.P50 == 0 || got.Commands.P99 < got.Commands.P50 ||
		got.Baseline == nil || *got.Ratio != got.Commands.PerSecond/got.Baseline.PerSecond || got.MemoryBytes == nil {
		t.Errorf("got %s", out)
	}

	var totals struct{ Records, Lobbies int }
	out = s.ask("replay --all --verify --json").prints(0).out
	if err := json.Unmarshal([]byte(out), &totals); err != nil || totals.Lobbies == 0 || totals.Records != 35*totals.Lobbies {
		t.Errorf("a life is 35 commands, but the store holds %s", out)
	}
	s.ask("list --json").prints(0, `"lobbies":[]`)
	s.ask("bench idle").complains(2, "only the case lives")
	s.ask("bench --players 1").complains(2, "--players")
}
