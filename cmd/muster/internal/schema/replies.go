package schema

import (
	"reflect"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/wire"
	"github.com/muster/muster/projections"
)

const lobbyPattern = `^[A-Za-z0-9_-]{1,64}$`

// newWriter returns the generator for what the service writes, knowing the types that write their own JSON.
func newWriter(defs definitions) *generator {
	g := newGenerator(false, defs)
	g.use(time.Time{}, &jsonschema.Schema{Type: "string", Format: "date-time"})
	g.use(domain.Duration(0), &jsonschema.Schema{Type: "number", Description: "Seconds."})
	g.use(domain.LobbyID(""), &jsonschema.Schema{Type: "string", Pattern: lobbyPattern})
	g.use([]byte{}, base64)
	defineChoice(g, domain.RolePlayer, domain.RoleSpectator)
	defineChoice(g, domain.PhaseOpen, domain.PhaseCountdown, domain.PhaseStarted, domain.PhaseClosed)
	defineChoice(g, domain.SelectionNone, domain.SelectionBootstrapped, domain.SelectionConfirmed,
		domain.SelectionIsVerified, domain.SelectionLocked)

	refusal := g.describe(wire.Error{})
	refusal.Description = "A stable code, and a sentence fit for a player. Treat an unknown code as a refusal too."
	g.use(wire.Error{}, g.define("Error", refusal))
	g.use(domain.Refusal{}, ref("Error"))
	g.use(domain.Events{}, g.define("Events", &jsonschema.Schema{Type: "array", Items: defineEvents(g)}))

	record := g.describe(domain.Record{})
	record.Description = "One command or timer with its outcome."
	record.OneOf = []*jsonschema.Schema{{Required: []string{"events"}}, {Required: []string{"error"}}}
	g.use(domain.Record{}, g.define("Record", record))
	g.defs["StoredCommand"].Description = "The whole command as it was sent, without its passwords, or a timer's tick."
	g.defs["StoredCommand"].AdditionalProperties = &jsonschema.Schema{}
	return g
}

func defineChoice[S ~string](g *generator, values ...S) {
	s := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		s.Enum = append(s.Enum, string(value))
	}
	g.use(values[0], g.define(reflect.TypeFor[S]().Name(), s))
}

func defineEvents(g *generator) *jsonschema.Schema {
	all := &jsonschema.Schema{Description: "A fact about a lobby, told apart by its type."}
	var names []any
	for _, event := range domain.KnownEvents() {
		name := domain.EventType(event)
		names = append(names, name)
		s := with(g.describe(event), "type", "string", name)
		all.OneOf = append(all.OneOf, g.define(reflect.TypeOf(event).Name()+"Event", s))
	}
	all.OneOf = append(all.OneOf, g.define("UnknownEvent", &jsonschema.Schema{
		Description: "An event from a later release. Ignore it.",
		Type:        "object", Required: []string{"type"},
		Properties: definitions{"type": {Type: "string", Not: &jsonschema.Schema{Enum: names}}},
	}))
	return g.define("Event", all)
}

// view is one of a lobby's views.
type view struct {
	name      string
	summary   string
	envelope  any
	published bool
}

var views = []view{
	{projections.ViewLobby, "the lobby's settings, code and attributes", wire.ViewReply[projections.Lobby]{}, true},
	{projections.ViewCountdown, "how near the lobby is to its match", wire.ViewReply[projections.Countdown]{}, true},
	{projections.ViewRoster, "who is in the lobby, on which team, and as what", wire.ViewReply[projections.Roster]{}, true},
	{projections.ViewNotifications, "one member's queue of notifications", wire.ViewReply[projections.Notifications]{}, false},
	{projections.ViewAnalytics, "counts and the last 100 analytics events", wire.ViewReply[projections.Analytics]{}, false},
}

func (v view) reply() string { return title(v.name) + "Reply" }

func defineReplies(g *generator) {
	refused := without(g.describe(wire.CommandReply[domain.Events]{}), "events")
	refused.Description = "A request that was not carried out. It has a revision if the refusal was recorded."
	g.define("Refused", requiring(with(refused, "ok", "boolean", false), "error"))
	g.define("CommandReply", requiring(g.accepted(wire.CommandReply[domain.Events]{}), "lobby", "id", "revision", "events"))
	for _, v := range views {
		g.define(v.reply(), requiring(g.accepted(v.envelope), "lobby", "revision", "view"))
	}
}

// accepted describes a reply as it is when ok is true.
func (g *generator) accepted(reply any) *jsonschema.Schema {
	return with(without(g.describe(reply), "error"), "ok", "boolean", true)
}

// title turns a name such as lobbies.quick_join into LobbiesQuickJoin.
func title(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '.' || r == '_' })
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}
