package main

import (
	"strings"
	"testing"
)

const sampleCatalog = "../../fixtures/catalogs/arena.yaml"

func TestCatalogCheckGivesCountsWarningsAndEveryFault(t *testing.T) {
	yaml := runClient(t, "", "catalog", "check", sampleCatalog).prints(0, "characters  4\n", "items       3\n")
	runClient(t, "", "catalog", "check", "../../fixtures/catalogs/arena.csv").prints(0, yaml.out)
	if r := runClient(t, "id,index,colour\na,0,red\n", "catalog", "check", "-").prints(0); !strings.Contains(r.err, "colour") {
		t.Errorf("the warnings are %q", r.err)
	}
	const faulty = "id,index\na,0\nb,0\nc,x\n"
	if r := runClient(t, faulty, "catalog", "check", "-").prints(1); !strings.Contains(r.err, "\nline 3: duplicate index") || !strings.Contains(r.err, "\nline 4:") {
		t.Errorf("the faults are %q", r.err)
	}
	runClient(t, faulty, "catalog", "check", "-", "--json").prints(1, `"code":"invalid_catalog"`)
	runClient(t, "", "catalog", "check", "absent.yaml").complains(1, "absent.yaml")
	runClient(t, "", "catalog", "check", t.TempDir()).complains(1, "directory")
}

func TestCatalogLoadLetsACreateSucceed(t *testing.T) {
	s := startServe(t)
	s.ask("send eu-1 create catalog=arena").complains(1, "catalog_unavailable")
	s.ask("catalog load --name arena", sampleCatalog).prints(0, "loaded as arena")
	s.ask("send eu-1 create catalog=arena").prints(0, "catalog={name=arena ")
}

func TestCatalogResolveIsTheSameByServiceAndByFile(t *testing.T) {
	s := startServe(t)
	s.ask("catalog load --json", sampleCatalog).prints(0, `"name":"default"`)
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
		served := s.ask("catalog resolve --json "+c.query).prints(c.status, c.want)
		offline := append([]string{"catalog", "resolve", "--json", sampleCatalog}, strings.Fields(c.query)...)
		runClient(t, "", offline...).prints(c.status, served.out)
	}
	s.ask("catalog resolve viper").prints(0, "  class     /Game/Characters/Viper/BP_Viper\n")
}
