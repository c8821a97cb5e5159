package catalog_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/muster/muster/domain/catalog"
)

const manyEntries = 20_000

// largeFiles has one catalog of characters as full as the sample's, in each format.
func largeFiles(tb testing.TB) map[string]string {
	tb.Helper()
	table := "id,index,name,asset_id,class,gameplay,ui,abilities\n" + lines(manyEntries,
		"hero_@,@,Hero @,CharacterDef:Hero@,/Game/Characters/Hero@/BP_Hero@,/Game/Characters/Hero@/SK_Hero@|/Game/Shared/SK_Treads,"+
			"/Game/UI/Portraits/T_Hero@,/Game/Abilities/GA_Dash@=/Game/Animations/AM_Dash@|/Game/Abilities/GA_Scan\n")
	return map[string]string{
		"large.csv":  table,
		"large.json": document(tb, parse(tb, "large.csv", table)),
		"large.yaml": "characters:\n" + lines(manyEntries, `  - id: hero_@
    index: @
    name: Hero @
    asset_id: CharacterDef:Hero@
    class: /Game/Characters/Hero@/BP_Hero@
    bundles:
      gameplay: [/Game/Characters/Hero@/SK_Hero@, /Game/Shared/SK_Treads]
      ui: [/Game/UI/Portraits/T_Hero@]
    abilities:
      - {class: /Game/Abilities/GA_Dash@, montage: /Game/Animations/AM_Dash@}
      - {class: /Game/Abilities/GA_Scan}
`),
	}
}

func TestTwentyThousandFullEntriesLoad(t *testing.T) {
	versions := map[string]bool{}
	for name, text := range largeFiles(t) {
		c := parse(t, name, text)
		versions[c.Version()] = true
		last, err := c.Resolve(catalog.Query{AssetID: "characterdef:hero19999"})
		if err != nil || last.Character.Index != manyEntries-1 || len(c.Characters()) != manyEntries {
			t.Errorf("%s: %d characters, the last %v, %v", name, len(c.Characters()), last, err)
		}
	}
	wantEqual(t, len(versions), 1)
}

func aliasBomb(seed, level string) string {
	bomb := "a0: &a0 " + seed + "\n"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf("a%d: &a%d "+level+"\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return bomb
}

func TestPastALimitACatalogIsTooLarge(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, c := range []struct{ name, text, want string }{
		{"file.csv", strings.Repeat(" ", catalog.MaxBytes+1), "limit of 16 MiB"},
		{"rows.csv", "id,index\n" + strings.Repeat("a\n", catalog.MaxEntries+1), "limit of 100000 entries"},
		{"entries.json", "[" + strings.Repeat("{},", catalog.MaxEntries) + "{}]", "limit of 100000 entries"},
		{"entry.csv", "id,index,name\na,0," + strings.Repeat("x", catalog.MaxEntryBytes), `line 2: character "a" has`},
		{"grows.csv", "id,index,name\n" + lines(300, "c@,@,"+strings.Repeat(`\`, 30_000)+"\n"), "as JSON the catalog is larger"},
		{"values.yaml", "a: [" + strings.Repeat("1,", catalog.MaxValues) + "]", "limit of 2000000 values"},
		{"maps.yaml", "a: [" + strings.Repeat("{{{{a}}}},", catalog.MaxValues/4) + "]", "limit of 2000000 values"},
		{"tags.yaml", lines(101, "%TAG !t@! x\n") + "---\na: 1", "%TAG directives"},
		{"bomb.yaml", aliasBomb("x", "[%s]"), "aliases written out"},
		{"merge-bomb.yaml", aliasBomb("{k: v}", "{<<: [%s]}"), "limit of"},
		{"text-bomb.yaml", "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", 17) + "]", "aliases written out"},
		{"deep.json", nested(catalog.MaxDepth + 1), "limit of 16 levels"},
		{"deep.yaml", "a: " + nested(catalog.MaxDepth), "limit of 16 levels"},
		{"deeper.yaml", "a: " + nested(100_000), "limit of 16 levels"},
		{"deep-alias.yaml", "a: &a " + nested(catalog.MaxDepth-1) + "\nb: [*a]", "limit of 16 levels"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, _, err := catalog.ParseFile(c.name, []byte(c.text))
			wantRefusal(t, err, "too_large", c.want)
		})
	}
}

func TestADocumentMayReachTheLimits(t *testing.T) {
	depth := catalog.MaxDepth - 1
	text := `{"characters":[{"id":"a","index":0}],"x":` + strings.Repeat("[", depth) + strings.Repeat("]", depth) + "}"
	text += strings.Repeat(" ", catalog.MaxBytes-len(text))
	if _, _, err := catalog.Parse([]byte(text)); err != nil {
		t.Error(err)
	}
	_, _, err := catalog.Parse([]byte(text + " "))
	wantRefusal(t, err, "too_large", "16 MiB")
}

func BenchmarkParseFile(b *testing.B) {
	files := largeFiles(b)
	files["bomb.yaml"] = aliasBomb("x", "[%s]")
	for _, name := range []string{"large.csv", "large.json", "large.yaml", "bomb.yaml"} {
		b.Run(name, func(b *testing.B) {
			data := []byte(files[name])
			b.SetBytes(int64(len(data)))
			b.ReportAllocs()
			for b.Loop() {
				if _, _, err := catalog.ParseFile(name, data); (err != nil) != (name == "bomb.yaml") {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkResolve(b *testing.B) {
	for _, size := range []int{10, manyEntries} {
		c := parse(b, "a.csv", "id,index,slot\nhat,99999,head\n"+lines(size, "c@,@\n"))
		query := catalog.Query{Loadout: []byte(`{"equipped":[{"slot":"character","catalog_index":7},{"slot":"head","catalog_index":99999}]}`)}
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				if _, err := c.Resolve(query); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
