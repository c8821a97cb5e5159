package replay

import (
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/replay/internal/jsondiff"
	"github.com/muster/muster/replay/internal/story"
	"github.com/muster/muster/replay/internal/words"
)

// Difference is the first place where deciding a lobby again does not give its history.
type Difference struct {
	Lobby    domain.LobbyID  `json:"lobby"`
	Revision domain.Revision `json:"revision"`
	// Reason says in a sentence what differs.
	Reason   string  `json:"reason"`
	Recorded Outcome `json:"recorded"`
	Decided  Outcome `json:"decided"`
}

// Outcome is one side of a [Difference].
type Outcome struct {
	// Rules is the version of the rules that decided it.
	Rules int `json:"rules"`
	// Record is nil, and Story too, if this side has no record here.
	Record *domain.Record `json:"record"`
	Story  *Story         `json:"story"`
}

// Verifier decides one lobby's commands and timers again, by this release's rules, and compares the outcomes.
// The wording of messages is not compared. The zero value has seen no record.
type Verifier struct {
	rerun rerun
	scene story.Scene
}

// Check takes the lobby's next entry, and returns nil if it is as the rules decide. After a difference or an
// error, which means that the lobby's catalog is missing, the verifier is of no further use.
func (v *Verifier) Check(e Entry) (*Difference, error) {
	r := e.Record
	if err := v.rerun.begin(e); err != nil {
		return nil, err
	}
	decided, nothing := v.decide(r)
	if len(decided) == 0 {
		return newDifference(v.scene, r, nil, nothing), nil
	}
	if reason := disagreement(r, decided[0]); reason != "" {
		return newDifference(v.scene, r, decided[0], reason), nil
	}
	for _, event := range r.Events {
		v.scene.Apply(event)
	}
	return nil, nil
}

// decide returns the records that the rules write for r, or why there is none.
func (v *Verifier) decide(r *domain.Record) ([]*domain.Record, string) {
	if isTick(r) {
		return v.rerun.step(r, nil).Records, "no timer is due at this time"
	}
	req, err := r.Command.Request()
	if err != nil {
		return nil, fmt.Sprintf("the command is not valid: %v", err)
	}
	out := v.rerun.step(r, &req)
	switch {
	case out.Refusal != nil:
		return out.Records, fmt.Sprintf("the command gets an answer that stores nothing: %v", out.Refusal)
	case out.Repeats != 0:
		return out.Records, fmt.Sprintf("the command has the id of revision %d", out.Repeats)
	}
	return out.Records, ""
}

// rerun is a lobby that is given what a history's records had from outside.
type rerun struct {
	lobby   *domain.Lobby
	catalog *catalog.Catalog
	resumed time.Time
}

func (s *rerun) begin(e Entry) error {
	if s.lobby != nil {
		return nil
	}
	s.lobby, s.catalog = domain.NewLobby(e.Record.Lobby), e.Catalog
	return needCatalog(e)
}

func needCatalog(first Entry) error {
	if created, _ := first.Record.Created(); created.Catalog != nil && first.Catalog == nil {
		return fmt.Errorf("lobby %s uses the catalog %q, which this history does not carry: muster export includes it",
			first.Record.Lobby, created.Catalog.Name)
	}
	return nil
}

func (s *rerun) step(r *domain.Record, req *domain.Request) domain.Outcome {
	env := r.Env()
	if env.Resumed.After(s.resumed) {
		s.resumed = env.Resumed
	}
	env.Catalog, env.Resumed = s.catalog, s.resumed
	return s.lobby.Step(req, env)
}

func isTick(r *domain.Record) bool { return r.Command.Type == domain.TickType }

func newDifference(scene story.Scene, recorded, decided *domain.Record, reason string) *Difference {
	d := &Difference{Reason: reason, Recorded: Outcome{Record: recorded}, Decided: Outcome{Rules: domain.RulesVersion, Record: decided}}
	for _, side := range []*Outcome{&d.Decided, &d.Recorded} {
		if r := side.Record; r != nil {
			d.Lobby, d.Revision = r.Lobby, r.Revision
			side.Rules, side.Story = r.Rules, new(Moment{Record: r, scene: scene}.Story())
		}
	}
	return d
}

// disagreement says how two records of one revision differ, or returns "".
func disagreement(recorded, decided *domain.Record) string {
	a, b := recorded.Command, decided.Command
	switch {
	case isTick(decided) && (!isTick(recorded) || a.Timer != b.Timer || a.Player != b.Player):
		return "a timer comes first"
	case isTick(recorded) && !isTick(decided):
		return "no timer is due at this time"
	case !recorded.At.Equal(decided.At) && isTick(decided):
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
	return eventDisagreement(recorded.Events, decided.Events)
}

func eventDisagreement(recorded, decided domain.Events) string {
	for i := range min(len(recorded), len(decided)) {
		a, b := essence(recorded[i]), essence(decided[i])
		if reflect.DeepEqual(a, b) {
			continue
		}
		name := "event " + strconv.Itoa(i+1)
		if domain.EventType(a) != domain.EventType(b) {
			return fmt.Sprintf("%s is %s, not %s", name, domain.EventType(b), domain.EventType(a))
		}
		if field := differingField(a, b); field != "" {
			return fmt.Sprintf("%s, %s, has %s", name, domain.EventType(a), field)
		}
	}
	switch shared := min(len(recorded), len(decided)); {
	case len(recorded) > shared:
		return fmt.Sprintf("event %d, %s, does not happen", shared+1, domain.EventType(recorded[shared]))
	case len(decided) > shared:
		return fmt.Sprintf("event %d, %s, happens as well", shared+1, domain.EventType(decided[shared]))
	}
	return ""
}

// essence drops an event's wording. It also drops the empty lists and maps that reading a pick makes, which spares
// the commonest event the slower comparison.
func essence(e domain.Event) domain.Event {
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

// differingField compares events as JSON, where an empty list is the same however it was made.
func differingField(recorded, decided domain.Event) (field string) {
	jsondiff.Walk(nil, jsonout.Value(nil, recorded), jsonout.Value(nil, decided), nil, func(path []string, before, after jsontext.Value) {
		if field == "" && !sameInstant(before, after) {
			field = fmt.Sprintf("%s %s, not %s", Change{Path: path}.Field(), valueOrNone(after), valueOrNone(before))
		}
	})
	return field
}

// sameInstant allows for a history that has been through a tool which writes times in its own zone.
func sameInstant(a, b jsontext.Value) bool {
	var first, second time.Time
	return json.Unmarshal(a, &first) == nil && json.Unmarshal(b, &second) == nil && first.Equal(second)
}

func valueOrNone(value jsontext.Value) string {
	if value == nil {
		return "absent"
	}
	return words.Value(value)
}

// entryOf makes an entry of a record that was not read.
func entryOf(r *domain.Record, c *catalog.Catalog, line int) (Entry, error) {
	encoded, err := json.Marshal(r)
	return Entry{Record: r, JSON: encoded, Catalog: c, Line: line}, err
}
