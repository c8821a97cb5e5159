package schema

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

// newReader returns the generator for what the service reads, knowing the types that read their own JSON.
func newReader(defs definitions) *generator {
	g := newGenerator(true, defs)
	g.use(domain.PlayerID(""), g.define("PlayerID", &jsonschema.Schema{
		Description: "1 to 128 bytes of text without control characters. An integer stands for its exact digits.",
		Types:       []string{"string", "integer"}, MinLength: new(1), MaxLength: new(128),
	}))
	g.use(domain.ConnectionID(""), g.define("ConnectionID", &jsonschema.Schema{
		Description: "The game server's own name for one connection. An integer stands for its exact digits.",
		Types:       []string{"string", "integer"},
	}))
	g.use(domain.Duration(0), g.define("Duration", &jsonschema.Schema{
		Description: `A number of seconds, or text such as "90s" or "1m30s".`,
		Types:       []string{"number", "string"}, Pattern: `^[-+]?(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$`,
	}))
	g.use(domain.TeamRef{}, g.define("TeamRef", &jsonschema.Schema{
		Description: "A team's index, or text that is tried as its tag, its name and then its index.",
		Types:       []string{"integer", "string"},
	}))
	g.use(json.RawMessage{}, g.define("Loadout", &jsonschema.Schema{
		Description: `{"equipped": [{"slot": "character", "catalog_index": 1}]}, or a string that holds such JSON.`,
		Types:       []string{"object", "string"},
	}))
	g.use(domain.Role(""), ref("Role"))
	g.use([]byte{}, base64)

	// Commands hold their settings as a map, which the rules lay over a domain.Settings.
	patch := g.describe(domain.Settings{})
	patch.Description, patch.Required = "Any of a lobby's settings.", nil
	for name, property := range patch.Properties {
		patch.Properties[name] = orNull(property)
	}
	g.use(map[string]any{}, g.define("SettingsPatch", patch))
	return g
}

var base64 = &jsonschema.Schema{Type: "string", ContentEncoding: "base64"}

// defineCommands defines Command as one of the commands, each with the fields that any command may carry.
func defineCommands(g *generator) {
	shared := g.describe(domain.Request{})
	shared.Properties["by"] = ref("PlayerID") // A null by is refused: it would claim the server's authority.
	shared.Properties["id"].MaxLength = new(128)

	all := &jsonschema.Schema{Description: "A command, told apart by its type."}
	for _, command := range domain.Commands() {
		s := g.describe(command)
		maps.Copy(s.Properties, shared.CloneSchemas().Properties)
		s.PropertyOrder = slices.Concat(s.PropertyOrder, shared.PropertyOrder)
		name := reflect.TypeOf(command).Name() + "Command"
		all.OneOf = append(all.OneOf, g.define(name, with(s, "type", "string", domain.CommandType(command))))
	}
	g.define("Command", all)
	g.define("ViewOptions", g.describe(projections.Options{}))
}
