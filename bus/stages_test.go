package bus_test

import (
	"fmt"
	"testing"
	"time"
)

// serverLobby leaves a private lobby of one player waiting for a game server.
func (r *rig) serverLobby(lobby string) {
	r.create(lobby, `"visibility":"private","countdown":"1s","server_within":"30s","server_timeout":"10s","server_attempts":1`, "ana")
	r.send(lobby, `{"type":"ready","player":"ana"}`)
}

func TestAFleetFindsAPrivateLobbyThatWaitsForAServer(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start()
	r.serverLobby("waiting")
	r.create("gathering", "", "bo")

	listed := r.call("lobbies.list", `{"stage":"server"}`).Lobbies
	equal(t, "lobbies", len(listed), 1)
	equal(t, "the lobby", listed[0]["lobby"], "waiting")
	equal(t, "in a player's listing", len(r.call("lobbies.list", `{"stage":"server","modes":["m"]}`).Lobbies), 0)
	equal(t, "gathering", r.call("lobbies.list", `{"stage":"gathering"}`).Lobbies[0]["lobby"], "gathering")
	r.want("invalid_command", "api.lobbies.list", `{"stage":"sever"}`)
}

func TestBeatsKeepAServerAndStoreNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start()
	r.serverLobby("l")
	r.send("l", `{"type":"assign_server","attempt":1,"server":"s1","address":"a:1"}`)
	r.clock.Advance(time.Second)
	revision := r.get("l", "match").Revision
	for range 5 {
		r.clock.Advance(8 * time.Second)
		r.call("servers.beat", `{"lobby":"l","server":"s1"}`)
	}
	equal(t, "the revision after 40 s of beats", r.get("l", "match").Revision, revision)
	contains(t, r.want("stale_server", "api.servers.beat", `{"lobby":"l","server":"s2"}`).raw, `"details":{"server":"s2"}`)
	r.want("lobby_not_found", "api.servers.beat", `{"lobby":"none","server":"s1"}`)

	records := r.subscribe("events.l")
	r.clock.Advance(10 * time.Second)
	records.until("server_released")
	r.want("stale_server", "api.servers.beat", `{"lobby":"l","server":"s1"}`)
}

func TestStagesAreTimedAndFailuresCounted(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	s := r.start()
	r.serverLobby("l")
	r.clock.Advance(30 * time.Second)
	equal(t, "the stage", r.get("l", "match").View["stage"], "gathering")
	equal(t, "failures", s.metric(`muster_start_failures_total{reason="no_server",stage="server"}`), 1.0)
	equal(t, "time waiting for a server", s.metric(`muster_stage_duration_seconds_sum{stage="server"}`), 30.0)
}

func TestOnlyALobbyWithStagesPublishesItsMatchView(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start()
	views := r.subscribe("view.*.match")
	r.create("plain", "", "ana")
	r.send("plain", `{"type":"ready","player":"ana"}`)
	r.serverLobby("staged")
	equal(t, "the first lobby with a match view", views.next().Lobby, "staged")
	views.until(`"stage":"server"`)
}

func TestANewCodeReplacesTheOldOneThroughACrash(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	s := r.start()
	r.create("l", "", "ana", "bo")
	find := func(code any) string { return fmt.Sprintf(`{"code":%q}`, code) }
	old := find(r.get("l", "lobby").View["code"])
	r.want("not_allowed", "cmd.l", `{"type":"new_code","by":"bo"}`)
	equal(t, "by the old code, after a refusal", r.call("lobbies.find", "%s", old).Lobby, "l")

	fresh := find(r.send("l", `{"type":"new_code"}`).Events[0]["code"])
	check := func() {
		equal(t, "by the new code", r.call("lobbies.find", "%s", fresh).Lobby, "l")
		r.want("lobby_not_found", "api.lobbies.find", "%s", old)
	}
	check()
	s.crash()
	r.start()
	check()
}
