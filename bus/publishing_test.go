package bus_test

import (
	"fmt"
	"testing"
	"time"
)

func TestOnlyWhatChangedIsPublished(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start()
	r.create("l", "", "STEAM_0:1:42", "bo")
	published, err := r.nc.SubscribeSync("muster.*.l.>")
	must(t, err)
	records, analytics := r.subscribe("events.l"), r.subscribe("analytics.l")
	for _, c := range []struct{ command, subjects string }{
		{`{"type":"ready","player":"bo"}`, "[muster.view.l.roster muster.view.l.countdown]"},
		{`{"type":"ready","player":"bo"}`, "[]"},
		{`{"type":"spawn","player":"bo"}`, "[]"},
		{`{"type":"pick_character","player":"STEAM_0:1:42","character":"x"}`, "[muster.view.l.roster]"},
		{`{"type":"set_attributes","attributes":{"a":"b"}}`, "[muster.view.l.lobby]"},
		{`{"type":"ui_ready","player":"STEAM_0:1:42","for":["bo"]}`, "[muster.notify.l.STEAM_0%3A1%3A42]"},
		{`{"type":"leave","player":"bo"}`, "[muster.view.l.roster muster.view.l.countdown]"},
	} {
		revision := r.request("cmd.l", "%s", c.command).Revision
		subjects := []string{}
		for (feed{r, published}).pending() > 0 {
			msg, _ := published.NextMsg(patience)
			subjects = append(subjects, msg.Subject)
			equal(t, "revision", r.parse(msg.Data).Revision, revision)
		}
		equal(t, c.command, subjects, c.subjects)
		equal(t, "the record", records.next().raw, r.history("l")[revision-1])
	}
	equal(t, "analytics", analytics.next().raw,
		`{"name":"lobby.leave","lobby":"l","revision":10,"player":"bo","up_time":0,"wait_time":0,"consecutive_match":false}`)
}

func TestTheCountdownIsPublishedEachTimeItFalls(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start()
	r.create("l", `"countdown":"2.5s"`, "ana")
	countdown := r.subscribe("view.l.countdown")
	r.send("l", `{"type":"ready","player":"ana"}`)
	var seen []string
	for _, step := range []time.Duration{0, 500 * time.Millisecond, time.Second, time.Second} {
		r.get("l", "lobby") // The lobby has set its timer by the time it answers the next request.
		r.get("l", "lobby")
		r.clock.Advance(step)
		a := countdown.next()
		seen = append(seen, fmt.Sprint(a.Revision, " ", a.View["phase"], " ", a.View["spawn_delay"]))
	}
	equal(t, "views", seen, "[3 countdown 3 3 countdown 2 3 countdown 1 4 started 0]")
	contains(t, r.history("l")[3], `"at":"2026-01-05T18:00:02.5Z"`, `"type":"tick"`, "match_started")
}

func TestAFloodedLobbysViewsSkipRevisionsButEndWithTheNewest(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	link := r.link()
	_, err := r.tryStart(link.url)
	must(t, err)
	r.create("l", `"max_players":100`)
	rosters := r.subscribe("view.l.roster")
	link.holdAppends()
	for i := range 100 {
		must(t, r.nc.Publish("muster.cmd.l", fmt.Appendf(nil, `{"type":"join","player":"p%d"}`, i)))
	}
	r.want("lobby_not_found", "get.none.lobby", "")
	link.release()
	published := 0
	for last := 1; last < 101; published++ {
		revision := rosters.next().Revision
		if revision <= last || revision > last+16 {
			t.Fatalf("revision %d follows %d", revision, last)
		}
		last = revision
	}
	if published > 10 {
		t.Errorf("%d rosters for 100 joins at once", published)
	}
}
