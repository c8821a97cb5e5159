package bus_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// stays follows the cursors of players.lobbies, and gives each row as "lobby joined left reason" with times of day.
func (r *rig) stays(player string, limit int) (rows []string) {
	r.Helper()
	for cursor := new(""); cursor != nil; {
		var page answer
		r.eventually("the player index is built", func() bool {
			page = r.request("api.players.lobbies", `{"player":%q,"limit":%d,"cursor":%q}`, player, limit, *cursor)
			return page.Error.Code != "unavailable"
		})
		equal(r, "the code", page.Error.Code, "")
		for _, row := range page.Lobbies {
			text := fmt.Sprint(row["lobby"], " ", row["joined_at"], " ", row["left_at"], " ", row["left_reason"])
			rows = append(rows, strings.ReplaceAll(text, "2026-01-05T", ""))
		}
		cursor = page.Cursor
	}
	return rows
}

func TestAPlayersLobbiesComeNewestFirstAndAreRebuiltFromTheLog(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	s := r.start()
	equal(t, "a stranger's lobbies", r.call("players.lobbies", `{"player":"ana"}`).raw, `{"ok":true,"lobbies":[],"cursor":null}`)
	for _, lobby := range []string{"left", "kicked", "closed", "again", "live"} {
		r.create(lobby, `"max_spectators":2`, "bo", "ana")
		r.clock.Advance(time.Second)
	}
	r.send("left", `{"type":"leave","player":"ana"}`)
	r.send("kicked", `{"type":"kick","player":"ana"}`)
	r.send("closed", `{"type":"close"}`)
	r.send("again", `{"type":"leave","player":"ana"}`)
	r.send("again", `{"type":"join","player":"ana"}`)
	r.send("live", `{"type":"set_role","player":"ana","role":"spectator"}`)
	r.create("full", `"max_players":1`, "bo")
	r.want("lobby_full", "cmd.full", `{"type":"join","player":"ana"}`)
	want := []string{
		"again 18:00:05Z <nil> <nil>", "live 18:00:04Z <nil> <nil>", "closed 18:00:02Z 18:00:05Z closed",
		"kicked 18:00:01Z 18:00:05Z kicked", "left 18:00:00Z 18:00:05Z left",
	}
	equal(t, "the lobbies", r.stays("ana", 0), want)
	s.crash()
	r.start()
	equal(t, "the lobbies in pages, after a restart", r.stays("ana", 2), want)

	must(t, r.stream().Purge(t.Context()))
	equal(t, "the lobbies that have aged out", len(r.stays("ana", 0)), 0)
	for _, body := range []string{`{}`, `{"player":""}`, `{"player":"ana","cursor":"x"}`, `{"player":"ana","limit":-1}`} {
		r.want("invalid_command", "api.players.lobbies", "%s", body)
	}
}
