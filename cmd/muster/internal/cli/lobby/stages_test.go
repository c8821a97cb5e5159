package lobby_test

import (
	"testing"

	"github.com/muster/muster/cmd/muster/internal/cli/clitest"
)

func TestAStagedMatchIsPlayedAndShownFromTheCommandLine(t *testing.T) {
	s := clitest.Serve(t)
	s.Ask("send m create players=ana,bo settings.countdown=0 settings.server_within=1m settings.load_within=1m settings.pick_limits.tank=1",
		`settings.draft=[{"do":"ban","hidden":true},{"do":"pick"}]`).Prints(0)
	watch := s.Follow("watch m")
	s.Ask("send m start").Prints(0)
	s.Ask("send m choose ana turn=1 choice=viper").Prints(0)
	s.Ask("get m").Prints(0, "countdown (draft), round 1", " draft, attempt 1, until ", " turn 1: ban, waiting for bo | bans: viper (ana)\n")
	s.Ask("get m player=bo").Prints(0, "bans: hidden (ana)\n")
	s.Ask("get m draft --json").Prints(0, `"choosing":["bo"]`)
	s.Ask("send m choose bo turn=1").Prints(0)
	s.Ask("send m choose ana turn=2 choice=7 lock=false").Prints(0, "hover_changed")
	s.Ask("get m").Prints(0, "bans: viper (ana), passed (bo) | ana hovers 7\n")
	s.Ask("send m choose ana turn=2 choice=7").Prints(0)
	s.Ask("send m choose bo turn=2 choice=warden").Prints(0)

	s.Ask("list --stage server").Prints(0, "\nm ", "countdown (server)")
	s.Ask("list --stage draft").Prints(0, "no lobbies")
	s.Ask("list --stage drafting").Complains(1, "stage")
	s.Ask("send m assign_server attempt=1 server=7 address=10.0.0.7:7777 data.map.seed=42").Prints(0)
	s.Ask("get m match --json").Prints(0, `"server":{"id":"7","address":"10.0.0.7:7777","data":{"map":{"seed":42}}}`)
	s.Ask("send m loaded ana attempt=1").Prints(0)
	s.Ask("get m").Prints(0, "server 7 at 10.0.0.7:7777, loaded: ana\n")
	s.Ask("send m loaded bo attempt=1").Prints(0)
	s.Ask("send m end_match server=8").Complains(1, "stale_server")
	s.Ask("send m end_match server=7 keep_server=true", `result={"winner":0}`, "result.mvp=ana").Prints(0)
	s.Ask("send m release_server server=7").Prints(0, "server_released")
	s.Ask("get m match").Prints(0, "m: match at revision", "winner")
	s.Ask("send m close").Prints(0)
	watch.Wait().Prints(0, "draft         turn 2: pick, waiting for ana, bo", "match         loading, attempt 1", `last result: {"mvp":"ana","winner":0}`)
}
