package strictjson_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/muster/muster/internal/strictjson"
)

type order struct {
	Name  string             `json:"name"`
	Count uint64             `json:"count,omitzero"`
	Parts []order            `json:"parts,omitzero"`
	Notes map[string]*string `json:"notes,omitzero"`
	Tags  map[string]string  `json:"tags,omitzero"`
	Data  []byte             `json:"data,omitzero"`
}

func TestAnObjectIsBound(t *testing.T) {
	var got order
	err := strictjson.Unmarshal([]byte(`{"n\u0061me":"a\n","count":2.0,"parts":[{"name":"b","count":null}],
		"notes":{"gone":null},"tags":{"gone":null,"a":"b"},"data":"AP8="}`), &got)
	want := order{
		Name: "a\n", Count: 2, Parts: []order{{Name: "b"}},
		Notes: map[string]*string{"gone": nil}, Tags: map[string]string{"a": "b"}, Data: []byte{0, 255},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestAFaultNamesItsField(t *testing.T) {
	for body, want := range map[string]string{
		``:                             `field "name" is missing`,
		`null`:                         `field "name" is missing`,
		`{"Name":"a"}`:                 `field "Name" is unknown; did you mean "name"?`,
		`{"name":"a","zebra":1}`:       `field "zebra" is unknown`,
		`{"name":1}`:                   `field "name" must be a string`,
		`{"name":"a","count":1.5}`:     `field "count" must be a whole number`,
		`{"name":"a","count":1e99}`:    `field "count" must be a whole number`,
		`{"name":"a","count":-1}`:      `field "count" must not be negative`,
		`{"name":"a","data":"!"}`:      `field "data" must be a string of base64`,
		`{"name":"a","parts":[{}]}`:    `field "parts[0].name" is missing`,
		`{"name":"a","tags":{"\n":1}}`: `field "tags.\n" must be a string`,
		`{"name":"a"`:                  `the body is not valid JSON: it is cut short at byte 11`,
		`7`:                            `the body is not a JSON object`,
	} {
		if got := fmt.Sprint(strictjson.Unmarshal([]byte(body), &order{})); got != want {
			t.Errorf("%s: got %s, wanted %s", body, got, want)
		}
	}
}

func TestQuoteCutsBetweenCharacters(t *testing.T) {
	if got, want := strictjson.Quote(strings.Repeat("雪", 100)), `"`+strings.Repeat("雪", 26)+`…"`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestDeeperIgnoresBracketsInStrings(t *testing.T) {
	for data, want := range map[string]bool{`[[]]`: false, `[[],{}]`: false, `[[{`: true, `["\"[[["]`: false, `["\\",[[`: true} {
		if strictjson.Deeper([]byte(data), 2) != want {
			t.Errorf("%s is deeper than 2: %v", data, !want)
		}
	}
}

func TestAPatchReplacesListsAndMapsAndKeepsTheRest(t *testing.T) {
	old := order{Name: "a", Count: 1, Parts: []order{{Name: "b"}}, Tags: map[string]string{"x": "1"}}
	got := old
	err := strictjson.Patch([]byte(`{"count":null,"parts":[{"name":"c"}],"tags":{"y":"2"}}`), &got)
	want := order{Name: "a", Count: 1, Parts: []order{{Name: "c"}}, Tags: map[string]string{"y": "2"}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	if old.Parts[0].Name != "b" || len(old.Tags) != 1 {
		t.Errorf("the old value has become %+v", old)
	}
}
