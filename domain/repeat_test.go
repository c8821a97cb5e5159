package domain_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/muster/muster/domain"
)

func TestAnIDIsRememberedForTheLast4096Records(t *testing.T) {
	g := play(t, `create`)
	keepalive := func(revision int) string { return fmt.Sprintf(`keepalive "id":"%d"`, revision) }
	const newest = 2*4096 + 7
	for revision := 2; revision <= newest; revision++ {
		g.must(keepalive(revision))
	}
	g.restart()
	for _, revision := range []int{newest - 4095, 2 * 4096, 2*4096 + 1, newest} {
		if a := g.send(keepalive(revision)); !a.repeat || a.record.Revision != domain.Revision(revision) {
			t.Errorf("the id of revision %d: repeat %v at revision %d", revision, a.repeat, a.record.Revision)
		}
	}
	if a := g.send(keepalive(newest - 4096)); a.repeat || a.record.Revision != newest+1 {
		t.Errorf("an id outside the window: repeat %v at revision %d", a.repeat, a.record.Revision)
	}
}

func TestARepeatIsToldByItsMeaning(t *testing.T) {
	for _, c := range []struct {
		first, again string
		same         bool
	}{
		{`ready ana "id":"1"`, `ready ana "source":"other","ready":true,"id":"1"`, true},
		{`ready ana "id":"1"`, `ready ana "id":"1","ready":false`, false},
		{`ready ana "id":"1"`, `ready ana "id":"1","by":"ana"`, false},
		{`ready ana "id":"1"`, `toggle_ready ana "id":"1"`, false},
		{`join 7 "id":"1","reserve":"1m"`, `join "player":7,"id":"1","reserve":60,"role":"player","name":null`, true},
		{`join "id":"1","player":76561198000000001`, `join "id":"1","player":76561198000000002`, false},
		{`join bo "id":"1","equipped_json":{"a":1,"b":2}`, `join bo "id":"1","equipped_json":{ "b":2, "a":1 }`, true},
		{`join bo "id":"1","password":"a"`, `join bo "id":"1","password":"a"`, true},
		{`join bo "id":"1","password":"a"`, `join bo "id":"1","password":"b"`, false},
		{`join bo "id":"1","password":"a"`, `join bo "id":"1"`, false},
		{`set_password "id":"1","password":"a"`, `set_password "id":"1","password":"[hidden]"`, false},
		{`ui_ready ana "id":"1"`, `ui_ready ana "id":"1","for":[]`, false},
	} {
		g := play(t, `create`, `join ana`, c.first)
		g.restart()
		if a := g.send(c.again); a.repeat != c.same || (a.Code == domain.CodeIDReused) == c.same || len(g.records) != 3 {
			t.Errorf("%s, then %s: repeat %v, code %q, %d records", c.first, c.again, a.repeat, a.Code, len(g.records))
		}
	}
}

func TestAPasswordIsNeverInARecordAndOutlastsARestart(t *testing.T) {
	g := play(t, `create "password":"sesame-1","players":[{"player":"ana","password":"sesame-1"}]`)
	g.want(`join bo "password":"sesame-2"`, domain.CodeWrongPassword)
	g.want(`join bo "password":"[hidden]"`, domain.CodeWrongPassword)
	g.restart()
	g.must(`join bo "password":"sesame-1"`, `set_password "password":"sesame-2"`)
	g.restart()
	g.want(`join_party "password":"sesame-2","players":[{"player":"cy"},{"player":"di","password":"sesame-1"}]`, domain.CodeWrongPassword)
	g.must(`join_party "password":"sesame-2","players":[{"player":"cy"},{"player":"di"}]`)
	for _, record := range g.records {
		data := encode(t, record)
		salt, key, _ := bytes.Cut([]byte(record.Secret), []byte("."))
		if bytes.Contains(data, []byte("sesame")) || bytes.Contains(data, salt) || bytes.Contains(data, key) ||
			!bytes.Contains(data, []byte(`"password":"[hidden]"`)) {
			t.Errorf("with the secret %q the record is %s", record.Secret, data)
		}
	}
}

func TestALobbyWhoseVerifierIsLostAdmitsNobodyByPassword(t *testing.T) {
	g := play(t, `create "password":"a"`)
	g.records[0].Secret = ""
	g.restart()
	g.want(`join ana`, domain.CodeWrongPassword)
	g.want(`join ana "password":"a"`, domain.CodeWrongPassword)
	g.must(`set_password "password":"a"`, `join ana "password":"a"`)
}
