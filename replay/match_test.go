package replay_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/replay"
)

func TestAnOutageCountsAgainstNoPlayer(t *testing.T) {
	r := newRecorder(t, "a", nil).play(`{"type":"create","settings":{"load_within":"10s"},"players":[{"player":"ana"}]}`,
		`{"type":"start"}`, "down 1h", "4s")
	holders := playBack(t, r.history()).Why("", r.env.Now)[1].Sentences
	if want := "ana held it up for 4s, with nothing else in the way."; len(holders) != 1 || holders[0] != want {
		t.Errorf("got %q", holders)
	}
}

func TestAnonymizingCoversChoicesNotesServersAndResults(t *testing.T) {
	r := newRecorder(t, "a", nil).play(
		`{"type":"create","settings":{"auto_assign":false,"server_within":"9s","countdown":"0s","draft":[{"do":"pick","of":"players","team":0}]},`+
			`"players":[{"player":"zed","team":0},{"player":"yara"},{"player":"90210","team":1}]}`,
		`{"type":"rename","player":"zed","name":"Zeddy"}`, `{"type":"rename","player":"zed","name":"  Zeddy "}`,
		`{"type":"choose","player":"zed","turn":1,"choice":"yara"}`, `{"type":"start"}`,
		`{"type":"choose","player":"zed","turn":1,"choice":"xena"}`, `{"type":"choose","player":"zed","turn":1,"choice":"yara","lock":false}`,
		`{"type":"choose","player":"zed","turn":1,"choice":"yara"}`,
		`{"type":"assign_server","attempt":1,"server":"zeds-pc","address":"198.51.100.4:7777","data":{"yara":"ticket"}}`,
		`{"type":"end_match","server":"yaras-pc"}`, `{"type":"end_match","result":{"mvp":90210,"kills":{"zed":17}}}`,
		`{"type":"kick","player":"yara","note":"yara was rude to Zeddy"}`, `{"type":"ready","player":"yara"}`)
	hidden, export := anonymized(t, r.history())
	if left := regexp.MustCompile(`(?i)zed|yara|xena|90210|198\.51|ticket|rude`).FindString(export); left != "" {
		t.Errorf("%s is left in\n%s", left, export)
	}
	for _, kept := range []string{`"choice":"player-2"`, `{"player-1":17}`, `"details":{"player":"player-2"}`} {
		if !strings.Contains(export, kept) {
			t.Errorf("%s is not in\n%s", kept, export)
		}
	}
	if d := firstDifference(t, hidden); d != nil {
		t.Errorf("revision %d: %s", d.Revision, d.Reason)
	}
}

func TestADrawThatOnlyOtherSettingsBringCanBeRetold(t *testing.T) {
	alt, err := replay.WhatIf(readAll(t, fixture(t, "histories/arena-match.jsonl")),
		map[string]any{"require_verified": false, "draft": []any{map[string]any{"do": "pick", "time": "1s"}}})
	if err != nil {
		t.Fatal(err)
	}
	text, err := runAsScenario(t, alt.History)
	if err != nil || !strings.Contains(text, "how: drawn") {
		t.Errorf("%v\n%s", err, text)
	}
}

func TestAScenarioKeepsEveryCharacterOfALargeCatalogThatADrawCouldGive(t *testing.T) {
	var characters []string
	for i := range 150 {
		characters = append(characters, fmt.Sprintf(`{"id":"hero-%d"}`, i))
	}
	large, _, err := catalog.Parse([]byte(`{"characters":[` + strings.Join(characters, ",") + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	r := newRecorder(t, "a", large).play(`{"type":"create","settings":{"draft":[{"do":"pick"}]},"players":[{"player":"ana"}]}`, `{"type":"start"}`, "30s")
	if text, err := runAsScenario(t, r.history()); err != nil || !strings.Contains(text, "how: drawn") {
		t.Errorf("%v\n%s", err, text)
	}
}
