package catalog_test

import (
	"errors"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/muster/muster/domain/catalog"
)

// wantPrintable checks that a refusal is an *Error which is safe for a terminal.
func wantPrintable(t *testing.T, err error) {
	t.Helper()
	var refusal *catalog.Error
	if !errors.As(err, &refusal) || refusal.Code == "" || refusal.Message == "" {
		t.Fatalf("not a refusal: %v", err)
	}
	if !utf8.ValidString(refusal.Message) || strings.ContainsFunc(refusal.Message, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
		t.Fatalf("not printable: %q", refusal.Message)
	}
}

func FuzzParseFile(f *testing.F) {
	for _, name := range []string{"arena.yaml", "arena.json", "arena.csv"} {
		f.Add([]byte(fixture(f, name)))
	}
	f.Add([]byte("sep=;\n---;index;abilities;bundles.é\na;1.0;((Class=\"A\"),B);[\"x\"]\n"))
	f.Add([]byte("characters:\n- &a {id: a, index: 0}\n- {<<: *a, id: b, index: 1}\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{"a.yaml", "a.json", "a.csv", "a"} {
			c, _, err := catalog.ParseFile(name, data)
			if err != nil {
				wantPrintable(t, err)
				continue
			}
			wantRoundTrip(t, c)
			for _, character := range c.Characters() {
				if got, err := c.Resolve(catalog.Query{Character: character.ID}); err != nil || got.Character.Index != character.Index {
					t.Fatalf("%q resolves to %v, %v", character.ID, got, err)
				}
			}
		}
	})
}

func FuzzLoadout(f *testing.F) {
	f.Add(wearing("character", 0, "skin", 100, "offhand", 102))
	f.Add(inString(wearing("character", "1.0", "skin", 101)))
	f.Add([]byte(`{"equipped": [`))
	c := arena(f)
	f.Fuzz(func(t *testing.T, loadout []byte) {
		selection, err := c.Resolve(catalog.Query{Loadout: loadout})
		if err != nil {
			wantPrintable(t, err)
			return
		}
		byID := catalog.Query{Character: selection.Character.ID}
		for _, item := range selection.Items {
			byID.Items = append(byID.Items, item.ID)
		}
		again, err := c.Resolve(byID)
		if err != nil {
			t.Fatal(err)
		}
		wantEqual(t, again, selection)
	})
}
