package catalog_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/muster/muster/domain/catalog"
)

// wearing makes a loadout of slots and indexes in turn.
func wearing(pairs ...any) []byte {
	var entries []string
	for i := 0; i+1 < len(pairs); i += 2 {
		entries = append(entries, fmt.Sprintf(`{"slot":%q,"catalog_index":%v}`, pairs[i], pairs[i+1]))
	}
	return []byte(`{"equipped":[` + strings.Join(entries, ",") + `]}`)
}

func inString(loadout []byte) []byte { return []byte(strconv.Quote(string(loadout))) }

func TestACharacterIsFoundInFourWays(t *testing.T) {
	for _, c := range []struct {
		query catalog.Query
		want  string
	}{
		{catalog.Query{Character: "WARDEN", Items: []string{"Tower_Shield", "gold_camo"}}, "warden tower_shield gold_camo"},
		{catalog.Query{Index: new(0)}, "warden"},
		{catalog.Query{AssetID: "characterdef:MORTAR", Loadout: []byte("null")}, "mortar"},
		{catalog.Query{Loadout: wearing("skin", 100, "character", 1)}, "viper gold_camo"},
		{catalog.Query{Loadout: inString(wearing("Character", "1.0", "SKIN", 101))}, "viper snow_camo"},
		{catalog.Query{Loadout: wearing("character", 0, "skin", 100), Items: []string{"tower_shield"}}, "warden gold_camo tower_shield"},
		{catalog.Query{Loadout: []byte(`{"v":2,"equipped":[{"slot":"character","catalog_index":3,"level":[9]}]}`)}, "medic"},
	} {
		selection, err := arena(t).Resolve(c.query)
		if err != nil {
			t.Fatalf("%s: %v", c.want, err)
		}
		ids := []string{selection.Character.ID}
		for _, item := range selection.Items {
			ids = append(ids, item.ID)
		}
		wantEqual(t, strings.Join(ids, " "), c.want)
	}
}

func TestIDsMatchIgnoringCaseInAnyScript(t *testing.T) {
	c := parse(t, "a.csv", "id,index\nMörser,5\n")
	if got, err := c.Resolve(catalog.Query{Character: "MO\u0308RSER"}); err != nil || got.Character.Index != 5 {
		t.Errorf("got %v, %v", got, err)
	}
}

// A query with several faults gets the code of the first check.
func TestASelectionIsRefusedInTheOrderOfTheChecks(t *testing.T) {
	jetpack := []string{"jetpack"}
	for _, c := range []struct {
		query      catalog.Query
		code, want string
	}{
		{catalog.Query{Character: "viper", Index: new(1)}, "invalid_command", "only one of"},
		{catalog.Query{Loadout: wearing("skin", 999, "Skin", 998)}, "invalid_loadout", "entries 1 and 2"},
		{catalog.Query{Loadout: wearing("skin", 999)}, "no_character_in_loadout", "(50 bytes)"},
		{catalog.Query{Loadout: []byte("{}")}, "no_character_in_loadout", "(2 bytes)"},
		{catalog.Query{Loadout: wearing("skin", 999, "character", -1)}, "unknown_character", "index -1"},
		{catalog.Query{Index: new(99), Items: jetpack}, "unknown_character", "index 99"},
		{catalog.Query{Index: new(100)}, "unknown_character", `item "gold_camo" (index 100), not a character`},
		{catalog.Query{Character: "x\n"}, "unknown_character", `id "x\n"`},
		{catalog.Query{AssetID: "warden"}, "unknown_character", `asset id "warden"`},
		{catalog.Query{}, "unknown_character", `id ""`},
		{catalog.Query{Character: "viper", Items: []string{"tower_shield", "jetpack"}}, "unknown_item", `"jetpack"`},
		{catalog.Query{Character: "viper", Items: []string{"medic"}}, "unknown_item", `"medic"`},
		{catalog.Query{Loadout: wearing("character", 1, "hat", 100, "skin", 2)}, "unknown_item", "index 2"},
		{catalog.Query{Character: "viper", Items: []string{"tower_shield"}}, "item_not_allowed", `not for character "viper"`},
		{catalog.Query{Character: "viper", Items: []string{"gold_camo", "snow_camo"}}, "item_not_allowed", `both for the slot "skin"`},
		{catalog.Query{Loadout: wearing("character", 1, "hat", 100)}, "item_not_allowed", `is for the slot "skin"`},
		{catalog.Query{Loadout: wearing("character", 1, "skin", 100), Items: []string{"snow_camo"}}, "item_not_allowed", "both for the slot"},
	} {
		t.Run(c.code, func(t *testing.T) {
			_, err := arena(t).Resolve(c.query)
			wantRefusal(t, err, c.code, c.want)
		})
	}
}

func TestABadLoadoutIsDescribedAndNeverQuoted(t *testing.T) {
	for payload, want := range map[string]string{
		``:                                   "is empty",
		`SECRET`:                             "not valid JSON at byte 1",
		`{"SECRET": [`:                       "ends in the middle",
		`{} SECRET`:                          "more text after",
		`{"SECRET":1,"SECRET":2}`:            "repeats a key",
		`["SECRET"]`:                         "not a JSON object",
		`{"equipped":"SECRET"}`:              "not a list",
		`{"equipped":["SECRET"]}`:            "entry 1: it is not an object",
		`{"equipped":[{"slot":["SECRET"]}]}`: "slot is not a string",
		`{"equipped":[{"SECRET":1}]}`:        "no slot",
		`{"equipped":[{"slot":"SECRET"}]}`:   "no catalog_index",

		string(wearing("character", `"SECRET"`)):   "not a whole number",
		string(wearing("SECRET", 1.5)):             "not a whole number",
		string(wearing("SECRET", "1e99")):          "not a whole number",
		string(wearing("SECRET", 1, "SECRET", 2)):  "one slot twice",
		`{"SECRET":` + strings.Repeat("[", 10_000): "nested deeper than 16",
	} {
		_, err := arena(t).Resolve(catalog.Query{Loadout: inString([]byte(payload))})
		message := wantRefusal(t, err, "invalid_loadout", want, fmt.Sprintf("(%d bytes)", len(payload)))
		if strings.Contains(strings.ToUpper(message), "SECRET") {
			t.Errorf("the message quotes the payload: %s", message)
		}
	}
}

func TestALoadoutsLimitDoesNotCountTheEscapesAroundIt(t *testing.T) {
	loadout := wearing("character", 0)
	loadout = append(loadout, strings.Repeat("\n", catalog.MaxLoadoutBytes-len(loadout))...)
	if _, err := arena(t).Resolve(catalog.Query{Loadout: inString(loadout)}); err != nil {
		t.Error(err)
	}
	_, err := arena(t).Resolve(catalog.Query{Loadout: inString(append(loadout, ' '))})
	wantRefusal(t, err, "too_large", "16385 bytes", "16 KiB")
}
