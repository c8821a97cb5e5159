// Package compare finds the first difference between a recorded outcome and one that was decided again.
package compare

import (
	"fmt"
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/replay/internal/jsondiff"
	"github.com/muster/muster/replay/internal/words"
)

// Records says how two records of one revision differ, or returns "". The JSON that the recorded one was read from
// shows which fields it lacks. Without that JSON, it lacks the fields that it is encoded without.
func Records(recorded *domain.Record, stored []byte, decided *domain.Record) string {
	a, b := recorded.Command, decided.Command
	switch {
	case b.Type == domain.TickType && (a.Type != b.Type || a.Timer != b.Timer || a.Player != b.Player):
		return "a timer comes first"
	case a.Type == domain.TickType && b.Type != a.Type:
		return "no timer is due at this time"
	case !recorded.At.Equal(decided.At) && b.Type == domain.TickType:
		return "the timer falls due at another time"
	case !recorded.At.Equal(decided.At):
		return "the record is dated before the one that precedes it"
	case recorded.Error == nil && decided.Error != nil:
		return "the command is refused, where it was accepted"
	case recorded.Error != nil && decided.Error == nil:
		return "the command is accepted, where it was refused"
	case recorded.Error != nil && recorded.Error.Code != decided.Error.Code:
		return fmt.Sprintf("the command is refused with %s, not %s", decided.Error.Code, recorded.Error.Code)
	}
	return events(recorded, stored, decided.Events)
}

func events(r *domain.Record, stored []byte, decided domain.Events) string {
	var storedEvents []jsondiff.Part
	shared := min(len(r.Events), len(decided))
	for i := range shared {
		a, b := normalized(r.Events[i]), normalized(decided[i])
		if reflect.DeepEqual(a, b) {
			continue
		}
		if domain.EventType(a) != domain.EventType(b) {
			return fmt.Sprintf("event %d is %s, not %s", i+1, domain.EventType(b), domain.EventType(a))
		}
		if storedEvents == nil {
			storedEvents = jsondiff.Split(jsondiff.Field(stored, "events"))
		}
		if len(storedEvents) != len(r.Events) {
			storedEvents = jsondiff.Split(jsonout.Value(nil, r.Events))
		}
		filled := fillLacking(reflect.ValueOf(a), reflect.ValueOf(b), storedEvents[i].Value, r.Rules < domain.RulesVersion)
		if field := differingField(filled.Interface(), b); field != "" {
			return fmt.Sprintf("event %d, %s, has %s", i+1, domain.EventType(a), field)
		}
	}
	switch {
	case len(r.Events) > shared:
		return fmt.Sprintf("event %d, %s, does not happen", shared+1, domain.EventType(r.Events[shared]))
	case len(decided) > shared:
		return fmt.Sprintf("event %d, %s, happens as well", shared+1, domain.EventType(decided[shared]))
	}
	return ""
}

// normalized drops an event's message, which a release may reword. It also makes a pick's empty list and map nil,
// so that the commonest event passes the quick comparison.
func normalized(e domain.Event) domain.Event {
	switch e := e.(type) {
	case domain.SelectionRejected:
		e.Message = ""
		return e
	case domain.CharacterPicked:
		if len(e.Items) == 0 {
			e.Items = nil
		}
		if len(e.Cosmetics) == 0 {
			e.Cosmetics = nil
		}
		return e
	}
	return e
}

// differingField compares two events as JSON, where a nil list and an empty one are the same.
func differingField(recorded, decided any) (field string) {
	if reflect.DeepEqual(recorded, decided) {
		return ""
	}
	jsondiff.Walk(nil, jsonout.Value(nil, recorded), jsonout.Value(nil, decided), nil, func(path []string, before, after jsontext.Value) {
		if field == "" && !sameInstant(before, after) {
			field = fmt.Sprintf("%s %s, not %s", words.Path(path), words.Value(after), words.Value(before))
		}
	})
	return field
}

// sameInstant allows for a history that has been through a tool which writes times in its own zone.
func sameInstant(a, b jsontext.Value) bool {
	var first, second time.Time
	return json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && first.Equal(second)
}
