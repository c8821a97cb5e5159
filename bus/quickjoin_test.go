package bus_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const inArena = `"attributes":{"queue":"arena"}`

// arena creates a public lobby that a quick join with inArena can find.
func (r *rig) arena(lobby, settings string, players ...string) {
	r.Helper()
	r.send(lobby, `{"type":"create","settings":{%s},%s}`, settings, inArena)
	for _, player := range players {
		r.send(lobby, `{"type":"join","player":%q}`, player)
	}
}

func (r *rig) quickJoin(id, player, fields string) answer {
	return r.quickJoinAs(id, fmt.Sprintf(`{"player":%q}`, player), fields)
}

// quickJoinAs asks until it has its turn.
func (r *rig) quickJoinAs(id, join, fields string) (a answer) {
	r.eventually("a quick join has its turn", func() bool {
		a = r.request("api.lobbies.quick_join", `{"id":%q,"players":[%s],%s%s}`, id, join, inArena, fields)
		return a.Error.Code != "unavailable" && a.Error.Code != "overloaded"
	})
	return a
}

func byLobby(a answer) string { return a.Lobby }

func TestQuickJoinsWithNewIDsAtOnceSeatEachPlayerOnce(t *testing.T) {
	inEachSetup(t, func(r *rig, restart func()) {
		const players, create = 16, `,"create":{"settings":{"max_players":4,"start_when":"full","countdown":0}}`
		round := func(name string) []answer {
			return atOnce(64, func(i int) answer { return r.quickJoin(fmt.Sprint(name, i), fmt.Sprint("p", i%players), create) })
		}
		first := round("a")
		restart()
		for i, a := range slices.Concat(first, round("b")) {
			equal(r, "the player's lobby", fmt.Sprint(a.OK, a.Lobby), fmt.Sprint(true, first[i%players].Lobby))
		}
		equal(r, "started lobbies", len(r.listed(`"phase":"started",`)), 4)
		equal(r, "lobbies", len(r.listed("")), 4)
	})
}

func TestQuickJoinsAtOnceSkipKicksDropsAndExclusions(t *testing.T) {
	inEachSetup(t, func(r *rig, restart func()) {
		const size = `"max_players":100`
		r.arena("kicking", size, "a", "b", "c", "d")
		for i := range 64 {
			r.send("kicking", `{"type":"join","player":"p%d"}`, i)
			r.send("kicking", `{"type":"kick","player":"p%d"}`, i)
		}
		r.arena("excluded", size, "a", "b", "c")
		r.arena("abandoned", size, "a", "b", "c")
		r.send("abandoned", `{"type":"disconnect_all"}`)
		r.arena("half-gone", size, "a", "b", "c")
		r.send("half-gone", `{"type":"disconnect","player":"a"}`)
		r.send("half-gone", `{"type":"disconnect","player":"b"}`)
		r.arena("reserved", size, "a")
		r.send("reserved", `{"type":"join","player":"b","reserve":"1h"}`)
		restart()
		answers := atOnce(64, func(i int) answer { return r.quickJoin(fmt.Sprint(i), fmt.Sprint("p", i), `,"exclude":["excluded"]`) })
		equal(r, "lobbies", tally(answers, byLobby), map[string]int{"reserved": 64})
		equal(r, "for one who was not kicked", r.quickJoin("x", "x", `,"exclude":["reserved"]`).Lobby, "kicking")
		equal(r, "with only the abandoned lobby left",
			r.quickJoin("y", "y", `,"exclude":["reserved","kicking","excluded","half-gone"]`).Error.Code, "lobby_not_found")
	})
}

func TestEachPlayerOfACrowdGetsALobbyThatWillHaveThem(t *testing.T) {
	inEachSetup(t, func(r *rig, _ func()) {
		r.send("veterans", `{"type":"create","settings":{"max_players":100,%s},%s}`, levelRule, inArena)
		r.send("veterans", `{"type":"join","player":"ana","claims":{"level":50}}`)
		r.send("veterans", `{"type":"join","player":"p0","claims":{"level":50}}`)
		r.send("veterans", `{"type":"kick","player":"p0"}`)
		answers := atOnce(63, func(i int) answer { // The even players are veterans.
			return r.quickJoinAs(fmt.Sprint(i), fmt.Sprintf(`{"player":"p%d","claims":{"level":%d}}`, i, 50*(1-i%2)), `,"create":{"settings":{"max_players":100}}`)
		})
		equal(r, "codes", tally(answers, byCode), map[string]int{"": 63})
		equal(r, "lobbies", len(r.listed("")), 2)
		for i, a := range answers {
			if a.Lobby == "veterans" && (i == 0 || i%2 == 1) {
				r.Errorf("p%d sits among the veterans", i)
			}
		}
	})
}

func TestPartiesAtOnceFillEveryTeamAndAreNeverTurnedAway(t *testing.T) {
	t.Parallel()
	t.Run("pairs", func(t *testing.T) { fillTeamsOfFive(t, 2, 12) })
	t.Run("trios", func(t *testing.T) { fillTeamsOfFive(t, 3, 24) })
}

func fillTeamsOfFive(t *testing.T, size, lobbies int) {
	inEachSetup(t, func(r *rig, _ func()) {
		answers := atOnce(48, func(i int) answer {
			joins := make([]string, size)
			for n := range joins {
				joins[n] = fmt.Sprintf(`{"player":"p%d-%d"}`, i, n)
			}
			return r.quickJoinAs(fmt.Sprint(i), strings.Join(joins, ","), `,"create":{"settings":{"max_players":10,"max_teams":2,"max_team_size":5}}`)
		})
		equal(r, "codes", tally(answers, byCode), map[string]int{"": 48})
		equal(r, "lobbies", len(r.listed("")), lobbies)
		for lobby, parties := range tally(answers, byLobby) {
			equal(r, "records, which are a create and the joins", len(r.history(lobby)), 1+parties)
		}
	})
}

func TestPartiesAtOnceThatShareAPlayerDoNotSeatThemTwice(t *testing.T) {
	inEachSetup(t, func(r *rig, _ func()) {
		atOnce(32, func(i int) answer {
			return r.quickJoinAs(fmt.Sprint(i), fmt.Sprintf(`{"player":"p%d"},{"player":"both%d"}`, i, i/2), `,"create":{"settings":{"max_players":2}}`)
		})
		equal(r, "lobbies", len(r.listed("")), 16)
	})
}

func TestEachOfACrowdHasTheirOwnExclusions(t *testing.T) {
	inEachSetup(t, func(r *rig, _ func()) {
		lobbies := []string{"even", "odd"}
		r.arena("even", `"max_players":100`, "ana")
		r.arena("odd", `"max_players":100`, "bo")
		answers := atOnce(64, func(i int) answer {
			return r.quickJoin(fmt.Sprint(i), fmt.Sprint("p", i), fmt.Sprintf(`,"exclude":[%q]`, lobbies[1-i%2]))
		})
		for i, a := range answers {
			equal(r, "the player's lobby", a.Lobby, lobbies[i%2])
		}
	})
}

func TestACrowdOpensALobbyEachIfNobodyElseCouldFindIt(t *testing.T) {
	inEachSetup(t, func(r *rig, _ func()) {
		answers := atOnce(32, func(i int) answer {
			return r.quickJoin(fmt.Sprint(i), fmt.Sprint("p", i), `,"create":{"settings":{"visibility":"private"}}`)
		})
		equal(r, "codes", tally(answers, byCode), map[string]int{"": 32})
		equal(r, "lobbies", len(tally(answers, byLobby)), 32)
	})
}

func TestOnlyASeatInAPublicLobbyWithTheAttributesHoldsAQuickJoin(t *testing.T) {
	inEachSetup(t, func(r *rig, _ func()) {
		r.arena("private", `"visibility":"private"`, "ana")
		r.create("elsewhere", "", "ana")
		r.arena("watched", `"max_players":8,"max_spectators":1`)
		r.send("watched", `{"type":"join","player":"ana","role":"spectator"}`)
		r.arena("fullest", `"max_players":2`, "bo")
		equal(r, "lobby", r.quickJoin("1", "ana", "").Lobby, "fullest")

		party := r.want("lobby_full", "api.lobbies.quick_join", `{"players":[{"player":"cy"},{"player":"ana"}],%s,"create":{}}`, inArena)
		equal(r, "the lobby that refuses a party of which it has one", party.Lobby, "fullest")
		r.send("fullest", `{"type":"close"}`)
		equal(r, "after the close", r.quickJoin("2", "bo", "").Lobby, "watched")
	})
}

func TestAQuickJoinThatNamesNoModeSkipsTheLobbiesOfModes(t *testing.T) {
	inEachSetup(t, func(r *rig, _ func()) {
		duel := r.quickJoin("1", "ana", `,"mode":"duel","create":{}`).Lobby
		equal(r, "without the mode", r.quickJoin("2", "bo", "").Error.Code, "lobby_not_found")
		equal(r, "with it", r.quickJoin("3", "bo", `,"mode":"duel"`).Lobby, duel)
		r.arena("plain", "")
		for filter, want := range map[string][]string{
			`"mode":"duel",`: {duel}, `"modes":["race","duel"],`: {duel}, `"mode":"race",`: nil, `"lobby":"plain",`: {"plain"},
		} {
			equal(r, filter, r.listed(filter), want)
		}
	})
}

func TestBadFiltersSayWhatToUse(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start()
	contains(t, r.want("invalid_command", "api.lobbies.list", `{"phase":"closed"}`).Error.Message, "live lobbies", "players.lobbies")
	contains(t, r.quickJoin("1", "ana", `,"exclude":["a b"]`).Error.Message, "exclude", `"a b"`)
	many := func(n int) string { return `,"exclude":["l"` + strings.Repeat(`,"l"`, n-1) + `]` }
	equal(t, "64 lobbies", r.quickJoin("1", "ana", many(64)).Error.Code, "lobby_not_found")
	equal(t, "65 lobbies", r.quickJoin("1", "ana", many(65)).Error.Code, "too_large")
	r.want("invalid_command", "api.lobbies.list", `{"mode":"a","attributes":{"server.mode":"b"}}`)
}

func TestConnectionsAreFoundByPrefixOnEveryWorker(t *testing.T) {
	inEachSetup(t, func(r *rig, restart func()) {
		for i := range 8 {
			r.send(fmt.Sprint("l", i), `{"type":"create","players":[{"player":"ana","connection":"s/dead/1"},{"player":"bo","connection":"s/live/1"}]}`)
		}
		r.send("l0", `{"type":"disconnect","player":"ana"}`)
		r.send("l1", `{"type":"join","player":"ana","connection":"s/live/2"}`)
		restart()
		found := r.call("lobbies.connections", `{"prefix":"s/","except":["s/live/"]}`).raw
		equal(r, "members", strings.Count(found, `"player"`), 6)
		contains(r, found, `{"lobby":"l7","player":"ana","connection":"s/dead/1"}`)
	})
}
