package catalog_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/muster/muster/domain/catalog"
)

func fixture(tb testing.TB, name string) string {
	tb.Helper()
	data, err := os.ReadFile("../../fixtures/catalogs/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// parse reads a file that has neither faults nor warnings.
func parse(tb testing.TB, name, text string) *catalog.Catalog {
	tb.Helper()
	c, warnings, err := catalog.ParseFile(name, []byte(text))
	if err != nil || len(warnings) > 0 {
		tb.Fatalf("%s: error %v, warnings %q", name, err, warnings)
	}
	return c
}

func arena(tb testing.TB) *catalog.Catalog {
	tb.Helper()
	return parse(tb, "arena.yaml", fixture(tb, "arena.yaml"))
}

// wantRefusal checks the code and parts of the message, and returns the message.
func wantRefusal(tb testing.TB, err error, code string, parts ...string) string {
	tb.Helper()
	var refusal *catalog.Error
	if !errors.As(err, &refusal) || refusal.Code != code {
		tb.Fatalf("got %v, want %s", err, code)
	}
	for _, part := range parts {
		if !strings.Contains(refusal.Message, part) {
			tb.Errorf("the message lacks %q:\n%s", part, refusal.Message)
		}
	}
	return refusal.Message
}

func wantEqual[T any](tb testing.TB, got, want T) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("(-want +got):\n%s", diff)
	}
}

func document(tb testing.TB, c *catalog.Catalog) string {
	tb.Helper()
	data, err := c.MarshalJSON()
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

func wantRoundTrip(tb testing.TB, c *catalog.Catalog) {
	tb.Helper()
	again, warnings, err := catalog.Parse([]byte(document(tb, c)))
	if err != nil || len(warnings) > 0 || again.Version() != c.Version() {
		tb.Fatalf("the canonical document does not read back: error %v, warnings %q\n%.999s", err, warnings, document(tb, c))
	}
}

// Stored lobbies name their catalog by version, so this value must never change.
func TestTheSampleHasOneLastingVersionInEveryFormat(t *testing.T) {
	for _, name := range []string{"arena.yaml", "arena.json", "arena.csv"} {
		for _, as := range []string{name, strings.ToUpper(name), "arena.txt", "-"} {
			c := parse(t, as, fixture(t, name))
			wantEqual(t, c.Version(), "422f71b0928a4858e669df0ffbcef83e171235f2d8ca05843a423cc47723125b")
			wantRoundTrip(t, c)
		}
	}
}

func TestAnyChangeOfContentIsANewVersion(t *testing.T) {
	seen := map[string]string{arena(t).Version(): "nothing"}
	for _, word := range []string{"medic", "102", "Mörser", "Def:Viper", "BP_Mortar", "T_Viper", "GA_Scan", "AM_Dash", "offhand"} {
		version := parse(t, "a.yaml", strings.Replace(fixture(t, "arena.yaml"), word, word+"1", 1)).Version()
		if other, ok := seen[version]; ok {
			t.Errorf("changing %s gives the same version as changing %s", word, other)
		}
		seen[version] = word
	}
}

func TestEntriesComeInIndexOrderWithEmptyListsWritten(t *testing.T) {
	c := parse(t, "a.csv", "id,index,slot\nhat,9,head\nb,7,\ncap,3,head\na,8,\n")
	got, err := json.Marshal([]any{c.Characters(), c.Items()})
	if err != nil {
		t.Fatal(err)
	}
	wantEqual(t, string(got), `[[{"id":"b","index":7,"bundles":{},"abilities":[]},{"id":"a","index":8,"bundles":{},"abilities":[]}],`+
		`[{"id":"cap","index":3,"bundles":{},"slot":"head","characters":[]},{"id":"hat","index":9,"bundles":{},"slot":"head","characters":[]}]]`)
}

func TestPreloadAndAssetsAreSortedSets(t *testing.T) {
	characters := parse(t, "a.yaml", `characters:
- {id: a, index: 0, class: C, bundles: {gameplay: [G2, G1, C], ui: [U, G1]}, abilities: [{class: A, montage: M}, {class: B, montage: M}, D]}
- {id: bare, index: 1}`).Characters()
	full, bare := characters[0], characters[1]
	wantEqual(t, full.Preload(), []string{"A", "B", "C", "D", "G1", "G2", "M"})
	wantEqual(t, full.Assets(), []string{"C", "G1", "G2", "U"})
	wantEqual(t, full.Assets("UI", "ui", "audio"), []string{"C", "G1", "U"})
	wantEqual(t, full.Bundles["gameplay"], []string{"G2", "G1", "C"})
	wantEqual(t, bare.Preload(), []string{})
	wantEqual(t, bare.Assets(), []string{})
}

func TestAnAbilityIsFoundByItsClassOrItsLastElement(t *testing.T) {
	c := catalog.Character{ID: "a", Abilities: []catalog.Ability{
		{Class: "/A/GA_Dash", Montage: "dash"},
		{Class: "/A/GA_Scan.GA_Scan_C", Montage: "scan"},
		{Class: "/A/GA_Jump", Montage: "low"},
		{Class: "/B/GA_Jump", Montage: "high"},
	}}
	for name, montage := range map[string]string{"/a/ga_dash": "dash", "GA_DASH": "dash", "GA_Scan": "scan", "GA_Scan_C": "scan", "/B/GA_Jump": "high"} {
		if got, err := c.Ability(name); err != nil || got.Montage != montage {
			t.Errorf("Ability(%q) = %v, %v; want the montage %s", name, got, err, montage)
		}
	}
	for name, reason := range map[string]string{"Dash": `no start-up ability "Dash"`, "": "no start-up ability", "GA_Jump": "several"} {
		_, err := c.Ability(name)
		wantRefusal(t, err, "unknown_ability", reason)
	}
}

// lines joins count copies of a pattern, in which @ stands for the copy's number.
func lines(count int, pattern string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.ReplaceAll(pattern, "@", fmt.Sprint(i)))
	}
	return text.String()
}
