package replay_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/replay"
)

func TestAHistoryReadsTheSameHoweverItWasSaved(t *testing.T) {
	clean := fixture(t, "histories/arena-match.jsonl")
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	want := readAll(t, clean)
	for name, saved := range map[string]string{
		"CRLF": crlf, "BOM": "\ufeff" + clean, "UTF-16": wide, "no final newline": strings.TrimSpace(clean),
		"blank lines": "\n" + strings.ReplaceAll(clean, "\n", " \n\t\n"), "joined files": strings.ReplaceAll(clean, "\n", "\n\ufeff"),
	} {
		got := readAll(t, saved)
		if !slices.EqualFunc(got, want, func(a, b replay.Entry) bool { return string(a.JSON) == string(b.JSON) }) {
			t.Errorf("%s: the records differ", name)
		}
		if got[0].Catalog.Version() != arenaCatalog(t).Version() {
			t.Errorf("%s: the catalog differs", name)
		}
	}
}

func TestADamagedHistoryGetsItsLineAndCause(t *testing.T) {
	lines := strings.Split(strings.TrimSpace(fixture(t, "histories/never-started.jsonl")), "\n")
	with := func(i int, replacement ...string) []string {
		return slices.Concat(lines[:i], replacement, lines[i+1:])
	}
	arena := strings.Replace(fixture(t, "histories/arena-match.jsonl"), "BP_Warden", "BP_Other", 1)
	for want, damaged := range map[string][]string{
		"line 11: the record is cut short after 90 bytes":                       with(10, lines[10][:90]),
		"line 4: there is a gap: revision 4 of lobby never-started is missing":  with(3),
		"line 5: revision 4 of lobby never-started is repeated":                 with(3, lines[3], lines[3]),
		"line 12: revision 11 of lobby never-started is repeated":               with(10, lines[10], lines[10]),
		"line 12: revision 12 comes after lobby never-started closed":           with(10, lines[10], strings.Replace(lines[7], `"revision":8`, `"revision":12`, 1)),
		`line 3: this is not a record: "PS C:\\> \x1b[2J"`:                      with(1, lines[1], "PS C:\\> \x1b[2J"),
		"line 2: not a record: it lacks v, lobby, revision, at or command":      with(1, `{"level":"info"}`),
		"line 2: the record is not valid JSON at byte 8":                        with(1, `{"v":1,,}`),
		"line 2: the record has a wrong value at /revision: it must be a whole": with(1, strings.Replace(lines[1], `"revision":2`, `"revision":"2"`, 1)),
		"line 2: the text is not UTF-8":                                         with(1, strings.ReplaceAll(lines[1], "ana", "an\xe4")),
		"line 1: lobby never-started starts at revision 2: its beginning is":    with(0),
		"line 2: the record has format 2, written by a newer Muster":            with(1, strings.Replace(lines[1], `"v":1`, `"v":2`, 1)),
		`line 2: the event "host_elected" is unknown here`:                      with(1, strings.Replace(lines[1], "host_changed", "host_elected", 1)),
		"line 1: this JSON is indented":                                         {"{", `  "v": 1,`},
		"line 1: this is a JSON list":                                           {"[" + lines[0] + "]"},
		"line 1: this is a call's reply":                                        {`{"ok":true,"records":[` + lines[0] + `],"more":false}`},
		"line 1: this is a compressed file":                                     {"\x1f\x8b\x08"},
		"line 1: its catalog has been changed":                                  {arena},
		"the history is empty":                                                  {"", " "},
	} {
		got := errors.New("no error")
		for _, err := range replay.Read(strings.NewReader(strings.Join(damaged, "\n"))) {
			if err != nil {
				got = err
				break
			}
		}
		if !strings.HasPrefix(got.Error(), want) {
			t.Errorf("wanted %s, got %v", want, got)
		}
	}
}

func TestDamageEndsOnlyItsOwnLobby(t *testing.T) {
	good := strings.SplitAfter(fixture(t, "histories/never-started.jsonl"), "\n")
	bad := strings.SplitAfter(fixture(t, "histories/private-lobby.jsonl"), "\n")
	bad[2] = bad[2][:100] + "\n"
	var mixed strings.Builder
	for i := range good {
		mixed.WriteString(bad[i] + good[i])
	}
	read := map[domain.LobbyID]int{}
	var faults []string
	for entry, err := range replay.Read(strings.NewReader(mixed.String())) {
		if fault, ok := errors.AsType[*replay.LineError](err); ok {
			faults = append(faults, fmt.Sprint(fault.Lobby, " ", fault.Line))
		} else {
			read[entry.Record.Lobby]++
		}
	}
	if got := fmt.Sprint(read, faults); got != "map[never-started:11 private-lobby:2] [private-lobby 5]" {
		t.Error(got)
	}
}

func TestAFailedReadIsNotTakenForTheEnd(t *testing.T) {
	var last error
	for _, err := range replay.Read(iotest.TimeoutReader(strings.NewReader(fixture(t, "histories/arena-match.jsonl")))) {
		last = err
	}
	if !errors.Is(last, iotest.ErrTimeout) {
		t.Errorf("the last error is %v", last)
	}
}

func largeCatalog(t testing.TB, entries int) *catalog.Catalog {
	var characters, items []string
	for i := range entries / 2 {
		characters = append(characters, fmt.Sprintf(`{"id":"hero%d","index":%d,"asset_id":"Def:Hero%[1]d","class":"%0200[1]d"}`, i, i))
		items = append(items, fmt.Sprintf(`{"id":"hat%d","index":%d,"slot":"head","characters":["hero%[1]d"]}`, i, entries+i))
	}
	c, _, err := catalog.Parse([]byte(`{"characters":[` + strings.Join(characters, ",") + `],"items":[` + strings.Join(items, ",") + `]}`))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestLaterLobbiesShareTheCatalogThatTheFirstCarries(t *testing.T) {
	c := largeCatalog(t, 8000)
	first := newRecorder(t, "first", c).play(`{"type":"create"}`)
	second := newRecorder(t, "second", c).play(`{"type":"create"}`)
	history := readAll(t, first.export.String()+string(second.history()[0].JSON))
	if strings.Contains(string(history[0].JSON), "hero1") || history[1].Catalog == nil || history[1].Catalog.Version() != c.Version() {
		t.Errorf("the first record has %d bytes, and the second the catalog %v", len(history[0].JSON), history[1].Catalog != nil)
	}
}

// FuzzRead holds that whatever can be read can also be told, explained, checked and rewritten without a panic.
func FuzzRead(f *testing.F) {
	for _, name := range []string{"never-started", "arena-match", "private-lobby"} {
		f.Add(fixture(f, "histories/"+name+".jsonl"))
	}
	f.Fuzz(func(t *testing.T, export string) {
		var history []replay.Entry
		for entry, err := range replay.Read(strings.NewReader(export)) {
			if err != nil || len(history) > 0 && entry.Record.Lobby != history[0].Record.Lobby {
				break
			}
			history = append(history, entry)
		}
		useEveryWay(t, history)
	})
}

func useEveryWay(t *testing.T, history []replay.Entry) {
	var p replay.Playback
	var v replay.Verifier
	var a replay.Anonymizer
	agrees := true
	for _, entry := range history {
		before := p.Snapshot()
		moment, err := p.Apply(entry.Record)
		if err != nil {
			t.Fatalf("a record that was read cannot be folded: %v", err)
		}
		for _, player := range append(moment.Story().Players, "ana", "bo") {
			p.Why(player, entry.Record.At)
		}
		for _, change := range replay.Diff(before, p.Snapshot()) {
			change.Summary()
		}
		if agrees {
			d, err := v.Check(entry)
			agrees = d == nil && err == nil
		}
		_, _ = a.Replace(entry) // Here and below, an error is an answer.
	}
	_, _ = replay.ToScenario(history)
	_, _ = replay.WhatIf(history, map[string]any{"countdown": 1})
}

// A record can be well formed and still tell of things that never were, as after an edit by hand.
func TestAHistoryWithEventsOutOfPlaceCausesNoPanic(t *testing.T) {
	for seed := range games(12) {
		history := randomLobby(t, seed).history()
		for i := 1; i < len(history)-1; i++ {
			donor := history[1+(i*7+int(seed))%(len(history)-2)].Record
			if uint64(i)%3 == seed%3 && donor.Error == nil && history[i].Record.Error == nil {
				history[i].Record.Events = donor.Events
			}
		}
		useEveryWay(t, history)
	}
}
