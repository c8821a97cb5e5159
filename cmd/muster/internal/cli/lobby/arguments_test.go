package lobby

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
