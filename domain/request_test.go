package domain_test

import (
	"strings"
	"testing"

	"github.com/muster/muster/domain"
)

func TestAMalformedCommandNamesItsFieldAndStoresNothing(t *testing.T) {
	g := play(t, `create`, `join ana`)
	for command, want := range map[string]string{
		``:                                   `not a JSON object`,
		`[]`:                                 `not a JSON object`,
		`{"type":"join"`:                     `cut short`,
		`{"type":"start"} {}`:                `more text follows`,
		`{"type":"start","type":"close"}`:    `duplicate`,
		"{\"type\":\"join\",\"a\":\"\xff\"}": `invalid UTF-8`,
		`{}`:                                 `"type" is missing`,
		`{"type":7}`:                         `"type" must be a string`,
		`{"type":"tick"}`:                    `"type" names no command`,
		`{"type":"swich_team"}`:              `did you mean "switch_team"`,
		`{"type":"PickCharacter"}`:           `did you mean "pick_character"`,
	} {
		if a := g.sendJSON([]byte(command)); a.Code != domain.CodeInvalidCommand || !strings.Contains(a.Message, want) {
			t.Errorf("%s: wanted %s, got %q (%s)", command, want, a.Code, a.Message)
		}
	}
	long := strings.Repeat("x", 129)
	for command, want := range map[string]string{
		`join`:                                 `"player" is missing`,
		`join "player":null`:                   `"player" is missing`,
		`join "playerId":"bo"`:                 `"playerId" is unknown; did you mean "player"`,
		`join "player":""`:                     `"player" must be a player id`,
		`join "player":"a\nb"`:                 `"player" must be a player id`,
		`join "player":1.5`:                    `"player" must be a string or an integer`,
		`join ` + long:                         `"player" must be a player id`,
		`join bo "id":"` + long + `"`:          `"id" must be at most 128 bytes`,
		`join bo "id":7`:                       `"id" must be a string`,
		`join bo "by":null`:                    `"by" must be a player id`,
		`join bo "by":""`:                      `"by" must be a player id`,
		`join bo "expect_revision":-1`:         `"expect_revision" must not be negative`,
		`join bo "role":"coach"`:               `"role" must be "player" or "spectator"`,
		`join bo "team":[0]`:                   `"team" must be a team's index, tag or name`,
		`join bo "reserve":"soon"`:             `"reserve" must be a duration`,
		`join bo "reserve":0`:                  `"reserve" must be above 0`,
		`join bo "attributes":{"level":7}`:     `"attributes.level" must be a string`,
		`join bo "equipped_json":[]`:           `"equipped_json" must be an object`,
		`ready ana "ready":"yes"`:              `"ready" must be true or false`,
		`ui_ready ana "for":"bo"`:              `"for" must be a list`,
		`ui_ready ana "for":["bo",null]`:       `"for[1]" must be a string`,
		`switch_team ana`:                      `"team" is missing`,
		`swap_teams "teams":[0]`:               `"teams" must name two teams`,
		`pick_character ana`:                   `exactly one of the fields "character"`,
		`verify_selection ana`:                 `"picked_at" is missing`,
		`update_settings "settings":7`:         `"settings" must be an object`,
		`create "assignments":{"":0}`:          `"assignments" has the key ""`,
		`create "teams":[{"nme":"a"}]`:         `"teams[0].nme" is unknown; did you mean "name"`,
		`join_party "players":[]`:              `"players" must name at least one`,
		`create "players":[{"player":"a"},{}]`: `"players[1].player" is missing`,

		`pick_character ana "character":"a","catalog_index":0`:     `exactly one of`,
		`join_party "players":[{"player":"a"},{"player":"a"}]`:     `"players[1].player" is in the party twice`,
		`join_party "players":[{"player":"a","team":0}]`:           `"players[0].team" cannot be given`,
		`join_party "players":[{"player":"a","role":"spectator"}]`: `"players[0].role" must be player`,
		`join_party "players":[{"player":"a","reserve":-1}]`:       `"players[0].reserve" must be above 0`,
	} {
		if a := g.send(command); a.Code != domain.CodeInvalidCommand || !strings.Contains(a.Message, want) {
			t.Errorf("%s: wanted %s, got %q (%s)", command, want, a.Code, a.Message)
		}
	}
	if len(g.records) != 2 {
		t.Errorf("the lobby has %d records", len(g.records))
	}
}

func TestAMalformedCommandKeepsItsID(t *testing.T) {
	var req domain.Request
	if err := req.UnmarshalJSON(spell(`join "id":"7"`)); err == nil || req.ID != "7" || req.Command != nil {
		t.Errorf("got %+v and %v", req, err)
	}
}

func TestEnginesSpellingsAreRead(t *testing.T) {
	g := play(t, `create "settings":{"max_players":4.0,"countdown":1.5,"host":null},"preset":null`)
	g.must(`join "player":18446744073709551615,"team":1.0,"connection":7,"name":null,"id":null`)
	if a := g.sendJSON(append([]byte("\ufeff "), spell(`keepalive`)...)); a.Code != "" {
		t.Errorf("a byte order mark got %v", a.Refusal)
	}
	if p := g.views.Roster().Players[0]; p.ID != "18446744073709551615" || p.Team != 1 || *p.Connection != "7" {
		t.Errorf("the player is %+v", p)
	}
	if s := g.views.Lobby().Settings; s.MaxPlayers != 4 || s.Countdown.String() != "1.5s" || s.Host != "migrate" {
		t.Errorf("the settings are %+v", s)
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	for fields, want := range map[string]string{
		`"preset":"squad"`:                                   `did you mean "squads"`,
		`"settings":{"maxPlayers":4}`:                        `did you mean "max_players"`,
		`"settings":{"max_players":"4"}`:                     `"max_players" must be a whole number`,
		`"settings":{"max_players":0}`:                       `"max_players"`,
		`"settings":{"max_players":257}`:                     `"max_players"`,
		`"settings":{"min_players":0}`:                       `"min_players"`,
		`"settings":{"min_players":17}`:                      `"min_players"`,
		`"settings":{"max_spectators":257}`:                  `"max_spectators"`,
		`"settings":{"countdown":600.001}`:                   `"countdown"`,
		`"settings":{"countdown":-0.0001}`:                   `"countdown"`,
		`"settings":{"start_after":-1}`:                      `"start_after"`,
		`"settings":{"reconnect_grace":1e300}`:               `"reconnect_grace"`,
		`"settings":{"idle_timeout":0}`:                      `"idle_timeout"`,
		`"settings":{"match_idle_timeout":"0s"}`:             `"match_idle_timeout"`,
		`"settings":{"initial_teams":129}`:                   `"initial_teams"`,
		`"settings":{"initial_teams":3,"max_teams":2}`:       `"initial_teams"`,
		`"settings":{"initial_teams":-1},"teams":[{}]`:       `"initial_teams"`,
		`"settings":{"max_teams":129}`:                       `"max_teams"`,
		`"settings":{"max_teams":2},"teams":[{},{},{}]`:      `"max_teams"`,
		`"settings":{"single_team":true,"max_team_size":-1}`: `"max_team_size"`,
		`"settings":{"max_imbalance":0}`:                     `"max_imbalance"`,
		`"settings":{"start_when":"soon"}`:                   `"start_when"`,
		`"settings":{"own_color":"red;top:0"}`:               `"own_color"`,
		`"settings":{"playlist":["a",""]}`:                   `"playlist"`,
		`"teams":[{"name":"Red"},{"name":"RED"}]`:            `"teams"`,
	} {
		if a := play(t).send(`create ` + fields); a.Code != domain.CodeInvalidSettings || !strings.Contains(a.Message, want) || a.record != nil {
			t.Errorf("%s: wanted %s, got %q (%s)", fields, want, a.Code, a.Message)
		}
	}
}

func TestANameIsCleaned(t *testing.T) {
	x63 := strings.Repeat("é", 63)
	for given, want := range map[string]string{
		` \tMajor\u0000 Tom\n`:       "Major Tom",
		`\u202ea\u200bb\u2066\ufeff`: "ab",
		`\u200b `:                    "ana",
		`👩\u200d🚀`:                   "👩\u200d🚀",
		`  ` + x63 + `ab`:            x63 + "a",
		x63 + ` b`:                   x63 + " ",
	} {
		if got := play(t, `create`, `join ana "name":"`+given+`"`).views.Roster().Players[0].Name; got != want {
			t.Errorf("%s became %q, not %q", given, got, want)
		}
	}
}

func TestATeamAnswersToTheTextItWasCreatedWith(t *testing.T) {
	tag := "Team." + strings.Repeat("Long.", 20)
	g := play(t, `create "teams":[{},{"tag":"`+tag+`","name":" Blue "}]`, `join ana "team":"`+tag+`"`, `join bo "team":" Blue "`)
	if members := g.views.Roster().Teams[1].Members; len(members) != 2 {
		t.Errorf("the team has %v", members)
	}
}

func TestALobbyIDIsChecked(t *testing.T) {
	for id, valid := range map[string]bool{
		"eu-1_A": true, strings.Repeat("a", 64): true, strings.Repeat("a", 65): false, "": false, "a.b": false, "*": false, "é": false,
	} {
		if err := domain.LobbyID(id).Check(); (err == nil) != valid {
			t.Errorf("%q: got %v", id, err)
		}
	}
}
