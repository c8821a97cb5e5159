package fields

import (
	stdjson "encoding/json"
	"reflect"

	"github.com/muster/muster/domain"
)

// Describe says how to write the value of a field of this name and type.
func Describe(name string, kind reflect.Type) string {
	switch kind {
	case reflect.TypeFor[domain.PlayerID]():
		return "a player's id"
	case reflect.TypeFor[domain.Role]():
		return "player or spectator"
	case reflect.TypeFor[domain.TeamRef]():
		return "a team's index, name or tag"
	case reflect.TypeFor[domain.Duration]():
		return "a duration, such as 90s"
	case reflect.TypeFor[stdjson.RawMessage]():
		return "JSON"
	case rawType:
		return "JSON, or " + name + ".KEY=VALUE for each member of an object"
	case reflect.TypeFor[[]domain.Join]():
		return "players' ids with commas between them, or a JSON list of joins"
	case reflect.TypeFor[[]domain.CreateTeam]():
		return "names with commas between them, or a JSON list of teams"
	}
	switch kind.Kind() {
	case reflect.Pointer:
		return Describe(name, kind.Elem())
	case reflect.String:
		return "text"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64, reflect.Uint64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Map:
		return name + ".KEY=VALUE for each entry, or a JSON object"
	case reflect.Slice, reflect.Array:
		if kind.Elem().Kind() == reflect.Struct && kind.Elem() != reflect.TypeFor[domain.TeamRef]() {
			return "a JSON list"
		}
		return "a list with commas, each " + Describe(name, kind.Elem())
	}
	return "JSON"
}
