package replay_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/muster/muster/replay"
)

func TestAScenarioStandsInForWhatItCannotHold(t *testing.T) {
	const create = `{"type":"create","settings":{"idle_timeout":"10m"}}`
	shortLived := newRecorder(t, "a", nil)
	shortLived.env.Lifetime = time.Minute
	longLived := newRecorder(t, "a", nil)
	longLived.env.Lifetime = 1000 * time.Hour
	for want, r := range map[string]*recorder{
		"- wait: 1s\n  - keepalive: {}\n  - wait: 10m\n    emits: [lobby_closed]": newRecorder(t, "a", nil).play(create, "down 10m", "1h"),
		"ana, expect_revision: 4": newRecorder(t, "a", nil).play(create, "down 15m", `{"type":"join","player":"ana"}`,
			`{"type":"ready","player":"ana","expect_revision":2}`),
		"expect_revision: 4}\n    refused: revision_conflict": newRecorder(t, "a", nil).play(create, "down 10m", `{"type":"close","expect_revision":2}`),
		"- wait: 1m\n  # The lobby expired here":              shortLived.play(create, "2m"),
		"- wait: 168h\n    emits: [lobby_closed]":             newRecorder(t, "a", nil).play(`{"type":"create","settings":{"idle_timeout":"999h"}}`, "200h"),
		"goes on past the 168h":                               longLived.play(`{"type":"create","settings":{"idle_timeout":"999h"}}`, "200h", `{"type":"close"}`),
		"party: p-1}":                                         newRecorder(t, "a", nil).play(create, `{"id":"p-1","type":"join_party","players":[{"player":"a"},{"player":"b"}]}`),
		"(sic)\": 3}}\n    refused: invalid_settings":         newRecorder(t, "a", nil).play(create, `{"type":"update_settings","settings":{"Max_Players":3}}`),
		`{player: "007", name: "no: #1 \u202e", role: spe`:    newRecorder(t, "a", nil).play(create, `{"type":"join","player":"007","name":"no: #1 \u202e","role":"spectator"}`),
		`{? kkk`: newRecorder(t, "a", nil).play(create, `{"type":"set_attributes","attributes":{"`+strings.Repeat("k", 2000)+`":"null","<<":""}}`),
	} {
		text, err := runAsScenario(t, r.history())
		if err != nil || !strings.Contains(strings.Replace(text, `"<<": "", `, "", 1), want) {
			t.Errorf("wanted %q, got %v in\n%s", want, err, text)
		}
	}
}

func TestAScenarioFailsWhereItsHistoryDiffers(t *testing.T) {
	changed := strings.Replace(fixture(t, "histories/never-started.jsonl"), `"player":"bo","team":1`, `"player":"bo","team":0`, 1)
	if _, err := runAsScenario(t, readAll(t, changed)); err == nil || !strings.Contains(err.Error(), "emits") {
		t.Error(err)
	}
}

func TestAScenarioCarriesOnlyWhatItNeedsOfALargeCatalog(t *testing.T) {
	text, err := runAsScenario(t, newRecorder(t, "a", largeCatalog(t, 2000)).play(`{"type":"create","catalog":"season-2"}`,
		`{"type":"join","player":"ana","equipped_json":{"equipped":[{"slot":"character","catalog_index":7},{"slot":"head","catalog_index":2007.0}]}}`,
		`{"type":"pick_character","player":"ana","asset_id":"DEF:hero9","items":["HAT12"]}`,
		`{"type":"pick_character","player":"ana","character":"Hero30"}`,
		`{"type":"pick_character","player":"ana","catalog_index":5000}`).history())
	if err != nil || strings.Count(text, "  - {id: h") != 7 || !strings.Contains(text, "refused: item_not_allowed") {
		t.Errorf("%v\n%s", err, text)
	}
}

func TestAnonymizingLeavesNothingPersonalAndChangesNoOutcome(t *testing.T) {
	const loadout = `{"secret":1,"equipped":[{"slot":"character","catalog_index":1,"owner":"secret"}]}`
	history := newRecorder(t, "a", arenaCatalog(t)).play(
		`{"id":"secret-cy-1","type":"create","source":"secret host","settings":{"unique_characters":"lobby"},"assignments":{"secret cy":1},"attributes":{"secret":"secret"}}`,
		`{"type":"join","player":"a","name":"  Secret\u200b Name ","connection":"secret ip","equipped_json":`+loadout+`}`,
		`{"type":"join","player":"secret bo","name":" ","equipped_json":`+fmt.Sprintf("%q", loadout)+`}`,
		`{"type":"join","player":"secret di","equipped_json":"{secret"}`,
		`{"type":"pick_character","player":"a","equipped_json":`+fmt.Sprintf("%q", `{"secret":1,`+loadout[1:])+`}`,
		`{"id":"secret party","type":"join_party","players":[{"player":"secret cy"},{"player":"secret ed"}]}`,
		`{"type":"set_attributes","by":"a","player":"a","attributes":{"server.secret":"secret"}}`,
		`{"type":"set_attributes","attributes":{"secret":null}}`,
		`{"type":"ui_ready","player":"a","for":["secret bo","secret stranger"]}`,
		`{"type":"ready","by":"secret bo","player":"a"}`, `{"type":"ready","player":"secret stranger"}`,
		`{"type":"add_bot","name":"secret bot"}`, `{"type":"disconnect","player":"a"}`, `{"type":"ready","player":"a"}`, "2m",
	).history()
	hidden, export := anonymized(t, history)
	if d := firstDifference(t, hidden); d != nil || strings.Contains(strings.ToLower(export), "secret") {
		t.Errorf("%s in\n%s", encode(t, d), export)
	}
	for _, want := range []string{
		`"name-1 has already picked \"viper\""`, `"name-1 is not connected"`, `"player-3 may not send ready for another player"`,
		`"server.key-2":"value-1"`, `"assignments":{"player-1":1}`, `"player":"bot-1"`, `"only the game server may send this set_attributes"`,
	} {
		if !strings.Contains(export, want) {
			t.Errorf("no %s in\n%s", want, export)
		}
	}
}

func TestAliasesStayApartAndAlikeAmongMorePlayersThanAreNumbered(t *testing.T) {
	var a replay.Anonymizer
	aliases := map[string]bool{}
	for lobby := range 42 {
		var assignments []string
		for i := range 300 {
			assignments = append(assignments, fmt.Sprintf(`"u%d":0`, lobby%41*300+i+lobby/41*12000))
		}
		first := newRecorder(t, "a", nil).play(`{"type":"create","assignments":{` + strings.Join(assignments, ",") + `}}`).history()[0]
		replaced, err := a.Replace(first)
		if err != nil {
			t.Fatal(err)
		}
		created, _ := replaced.Record.Created()
		for alias := range created.Assignments {
			aliases[string(alias)] = true
		}
	}
	if len(aliases) != 41*300 || aliases["u12001"] || !aliases[string(a.Alias("u12001"))] { // The last lobby repeats the one before.
		t.Errorf("%d aliases", len(aliases))
	}
}
