package catalog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/muster/muster/cmd/muster/internal/cli/clitest"
)

const sampleCatalog = clitest.Root + "fixtures/catalogs/arena.yaml"

func TestCatalogCheckGivesCountsWarningsAndEveryFault(t *testing.T) {
	yaml := clitest.Run(t, "", "catalog", "check", sampleCatalog).Prints(0, "characters  4\n", "items       3\n")
	clitest.Run(t, "", "catalog", "check", clitest.Root+"fixtures/catalogs/arena.csv").Prints(0, yaml.Out)
	if r := clitest.Run(t, "id,index,colour\na,0,red\n", "catalog", "check", "-").Prints(0); !strings.Contains(r.Err, "colour") {
		t.Errorf("the warnings are %q", r.Err)
	}
	const faulty = "id,index\na,0\nb,0\nc,x\n"
	if r := clitest.Run(t, faulty, "catalog", "check", "-").Prints(1); !strings.Contains(r.Err, "\nline 3: duplicate index") || !strings.Contains(r.Err, "\nline 4:") {
		t.Errorf("the faults are %q", r.Err)
	}
	clitest.Run(t, faulty, "catalog", "check", "-", "--json").Prints(1, `"code":"invalid_catalog"`)
	clitest.Run(t, "", "catalog", "check", "absent.yaml").Complains(1, "absent.yaml")
	clitest.Run(t, "", "catalog", "check", t.TempDir()).Complains(1, "directory")
}

func TestCatalogLoadLetsACreateSucceed(t *testing.T) {
	s := clitest.Serve(t)
	s.Ask("send eu-1 create catalog=arena").Complains(1, "catalog_unavailable")
	s.Ask("catalog load --name arena", sampleCatalog).Prints(0, "loaded as arena")
	s.Ask("send eu-1 create catalog=arena").Prints(0, "catalog={name=arena ")
}

func TestCatalogResolveIsTheSameByServiceAndByFile(t *testing.T) {
	s := clitest.Serve(t)
	s.Ask("catalog load --json", sampleCatalog).Prints(0, `"name":"default"`)
	const loadout = `{"equipped":[{"slot":"character","catalog_index":1},{"slot":"skin","catalog_index":100}]}`
	for _, c := range []struct {
		query  string
		status int
		want   string
	}{
		{"viper --ability GA_Dash", 0, `"ability":{"class":"/Game/Abilities/GA_Dash"`},
		{"--catalog-index 0 --bundles ui", 0, `"assets":["/Game/Characters/Warden/BP_Warden","/Game/UI/Portraits/T_Warden"]`},
		{"asset_id=characterdef:mortar", 0, `"id":"mortar"`},
		{"--equipped-json " + loadout, 0, `"id":"gold_camo"`},
		{"equipped_json={", 1, "invalid_loadout"},
		{"catalog_index=9", 1, "unknown_character"},
		{"medic ability=GA_Dash", 1, "unknown_ability"},
		{"medic catalog_index=3", 2, ""},
		{"", 2, ""},
	} {
		served := s.Ask("catalog resolve --json "+c.query).Prints(c.status, c.want)
		offline := append([]string{"catalog", "resolve", "--json", sampleCatalog}, strings.Fields(c.query)...)
		clitest.Run(t, "", offline...).Prints(c.status, served.Out)
	}
	s.Ask("catalog resolve viper").Prints(0, "  class     /Game/Characters/Viper/BP_Viper\n")
}

func TestCatalogListShowsWhatIsLoadedAndTheEntriesOfOne(t *testing.T) {
	s := clitest.Serve(t)
	s.Ask("catalog list").Prints(0, "no catalogs")
	s.Ask("catalog list --json").Prints(0, `"catalogs":[]`)
	s.Ask("catalog list arena --json").Prints(1, "catalog_unavailable")
	s.Ask("catalog load --name arena", sampleCatalog).Prints(0)
	s.Ask("catalog list").Prints(0, "NAME   VERSION\narena  ", "Characters of arena\nID ", "\nviper ", "Items of arena\n", "\ngold_camo ")
	clitest.Run(t, "id,index\nknight,0\n", "catalog", "load", "-", "--name", "é.2", "--server", s.NATS).Prints(0)
	if both := s.Ask("catalog list").Prints(0, "\narena ", "\né.2 "); strings.Contains(both.Out, "Characters") {
		t.Errorf("with no default it chose one:\n%s", both.Out)
	}
	s.Ask("catalog list é.2").Prints(0, "knight")
	_, entries, _ := strings.Cut(s.Ask("catalog list --name arena --json").Succeeds(), `"version"`)
	clitest.Run(t, "", "catalog", "list", sampleCatalog, "--json").Prints(0, `"bundles":{`, entries)
}

func TestEachTableGivesItsCharactersAndItems(t *testing.T) {
	t.Chdir(clitest.Root + "fixtures/catalogs/tables")
	for line, want := range map[string]string{
		"unreal-heroes.csv": "Hero_Heron Hero_Otter", "unreal-heroes.json": "Hero_Heron Hero_Otter", "keyed.yaml": "heron otter",
		"sheet.csv --column id=HeroKey --column tags=Role":                             "heron newt otter",
		"keyed.yaml --items unreal-hats.csv --slot hat":                                "hat_reed:hat hat_straw:hat heron otter",
		"keyed.yaml --items unreal-hats.csv --slot hat --items skins.json --slot skin": "hat_reed:hat hat_straw:hat heron moss:skin otter plain:skin",
	} {
		var listed struct{ Characters, Items []struct{ ID, Slot string } }
		out := clitest.Run(t, "", strings.Fields("catalog list --json "+line)...).Prints(0).Out
		if err := json.Unmarshal([]byte(out), &listed, json.MatchCaseInsensitiveNames(true)); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, entry := range append(listed.Characters, listed.Items...) {
			got = append(got, strings.TrimSuffix(entry.ID+":"+entry.Slot, ":"))
		}
		slices.Sort(got)
		if strings.Join(got, " ") != want {
			t.Errorf("%s has %v, want %s", line, got, want)
		}
		clitest.Run(t, "", strings.Fields("catalog check --json "+line)...).Prints(0, fmt.Sprintf(`"characters":%d,"items":%d`, len(listed.Characters), len(listed.Items)))
	}
	clitest.Run(t, "", "catalog", "check", "sheet.csv").Mentions(1, "HeroKey", "--column id=")
	clitest.Run(t, "", "catalog", "check", "keyed.yaml", "--items", "skins.json", "--slot", "a", "--slot", "b").Complains(2, "once for each")
	clitest.Run(t, "", "catalog", "check", "keyed.yaml", "--items", "absent.csv").Complains(1, "absent.csv")
}

func TestCatalogLoadWarnsOfWhatChangedSinceTheLastVersion(t *testing.T) {
	s := clitest.Serve(t)
	clitest.Run(t, "id,index\notter,0\nheron,1\n", "catalog", "load", "-", "--server", s.NATS).Succeeds()
	loaded := clitest.Run(t, "Key,index\nheron,0\n", "catalog", "load", "-", "--column", "id=Key", "--json", "--server", s.NATS).Prints(0, "otter")
	if !strings.Contains(loaded.Err, "warning: ") || !strings.Contains(loaded.Err, "otter") {
		t.Errorf("the warnings are %q", loaded.Err)
	}
}
