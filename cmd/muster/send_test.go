package main

import (
	"strings"
	"testing"
)

func TestSendTypesEachValueByItsField(t *testing.T) {
	for line, want := range map[string]string{
		`join 76561198000000001 name=123 password=0042`:         `"name":"123","password":"0042","player":"76561198000000001"`,
		`join player=a=b connection=7 id=1 by=2 source=true`:    `"by":"2","connection":"7","id":"1","player":"a=b","source":"true"`,
		`join ana attributes.level=3 attributes.server.mmr=1.5`: `"attributes":{"level":"3","server.mmr":"1.5"},"player":"ana"`,
		`join ana name={"a":1} reserve=90s headless=True`:       `"headless":true,"name":"{\"a\":1}","player":"ana","reserve":"90s"`,
		`join ana reserve=1.5 expect_revision=3 team=1`:         `"expect_revision":3,"player":"ana","reserve":1.5,"team":1`,
		`join ana equipped_json={"equipped":[]} team=null`:      `"equipped_json":{"equipped":[]},"player":"ana","team":"null"`,
		`join ana equipped_json=[oops`:                          `"equipped_json":"[oops","player":"ana"`,
		`ready ana ready=false`:                                 `"player":"ana","ready":false`,
		`ready ana ready=maybe`:                                 `"player":"ana","ready":"maybe"`,
		`ui_ready ana for=ana,7`:                                `"for":["ana","7"],"player":"ana"`,
		`ui_ready ana for=`:                                     `"for":[],"player":"ana"`,
		`ui_ready ana for=["a,b"]`:                              `"for":["a,b"],"player":"ana"`,
		`ui_ready ana for=[AAA]ana,{x}`:                         `"for":["[AAA]ana","{x}"],"player":"ana"`,
		`ui_ready ana for={1234-ab}`:                            `"for":["{1234-ab}"],"player":"ana"`,
		`swap_teams teams=0,Red`:                                `"teams":[0,"Red"]`,
		`set_attributes attributes.a=null attributes.b=2`:       `"attributes":{"a":null,"b":"2"}`,
		`create settings.max_players=4 settings.playlist=1,b`:   `"settings":{"max_players":4,"playlist":["1","b"]}`,
		`create settings={"countdown":3} settings.host=none`:    `"settings":{"countdown":3,"host":"none"}`,
		`create settings.host=none settings={"countdown":3}`:    `"settings":{"countdown":3,"host":"none"}`,
		`create assignments.a.b@c.d=1 teams=Red,Blue`:           `"assignments":{"a.b@c.d":1},"teams":[{"name":"Red"},{"name":"Blue"}]`,
		`join_party players=ana,7`:                              `"players":[{"player":"ana"},{"player":"7"}]`,
		`join_party players={"player":"ana"}`:                   `"players":[{"player":"ana"}]`,
	} {
		words := strings.Fields(line)
		got, err := commandJSON(words[0], words[1:])
		if want = "{" + want + `,"type":"` + words[0] + `"}`; err != nil || string(got) != want {
			t.Errorf("%s\n got %s (%v)\nwant %s", line, got, err, want)
		}
	}
}

func TestSendPrintsEventsAndExitsByTheOutcome(t *testing.T) {
	s := startServe(t)
	s.ask("send eu-1 create settings.max_players=2").prints(0, "ok: eu-1 at revision 1\n", `team_created team=1 name="Team B"`)
	s.ask("send eu-1 join ana id=j1", "name=Ana B").prints(0, `player_joined player=ana name="Ana B"`)
	s.ask("send eu-1 join ana id=j1 --json", "name=Ana B").prints(0, `{"ok":true,`, `"revision":2`, `"duplicate":true`)
	s.ask("send eu-1 keepalive id=k --timeout 5s source=a --json --namespace=muster expect_revision=1").prints(1, `"id":"k"`, "revision_conflict")
	s.ask("send eu-1 join ana").prints(0, "nothing changed")
	s.ask("send eu-1 ready bo").complains(1, "not_a_member: ")
	s.ask("send eu-1 ready bo --json").prints(1, `{"ok":false,`, `"code":"not_a_member"`)
	s.ask("send eu-1 jion bo").complains(1, `did you mean "join"`)
	s.ask("send eu-1 close by=").complains(1, `"by"`)
	s.ask("send eu.1 close --json").prints(1, `"code":"invalid_command"`)
	s.ask("send eu-1 join bo cy").complains(2, `"cy" is not key=value`)
	s.ask("send eu-1 join bo player=cy").complains(2, `"player" is given twice`)
	s.ask("send eu-1 join", "b\xffo").complains(2, "UTF-8")
}
