package anonymize

import (
	"reflect"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/replay/internal/jsondiff"
)

// choice replaces the choice of a command or an event if it is a player. Characters and maps are kept.
func (w rewriter) choice(holder, choice reflect.Value) reflect.Value {
	given := reflect.Indirect(choice)
	isPlayer := w.picksPlayers || w.wasNeverRead() && w.numbered["player"][given.String()] != ""
	if of := holder.FieldByName("Of"); of.IsValid() {
		isPlayer = of.String() == "players"
	}
	if !isPlayer {
		return choice
	}
	alias := reflect.New(given.Type())
	alias.Elem().SetString(string(rewrite(w, domain.PlayerID(given.String()))))
	w.quoted[given.String()] = alias.Elem().String()
	if choice.Kind() == reflect.Pointer {
		return alias
	}
	return alias.Elem()
}

// wasNeverRead reports whether a choose was refused before its choice was taken for a character or a map, so that
// any other text gets the same answer.
func (w rewriter) wasNeverRead() bool {
	return w.original.Error != nil && slices.Contains([]domain.Code{
		domain.CodeRevisionConflict, domain.CodeNotAllowed, domain.CodeStaleServer, domain.CodeNotAMember, domain.CodeNotAPlayer,
		domain.CodeNoDraft, domain.CodeStaleTurn, domain.CodeNotYourTurn, domain.CodeUnknownCharacter, domain.CodeUnknownMap,
	}, w.original.Error.Code)
}

// mostObjectBytes is the size of the largest result or server data that the rules take.
const mostObjectBytes = 8 << 10

// object replaces the keys and texts of a result or a server's data, and keeps its shape and its numbers.
// If the aliases make it too large to be accepted, it becomes empty.
func (w rewriter) object(given string) string {
	if out := w.appendJSON(nil, jsontext.Value(given)); len(out) <= mostObjectBytes {
		return string(out)
	}
	return "{}"
}

func (w rewriter) appendJSON(out []byte, value jsontext.Value) []byte {
	switch kind := value.Kind(); {
	case kind == '"':
		return jsonout.String(out, w.text("value", jsondiff.Text(value)))
	case kind == '0' && w.mentioned[string(value)] != "": // An account's number may be a player's id.
		return jsonout.String(out, w.mentioned[string(value)])
	case kind != '{' && kind != '[':
		return append(out, value...)
	}
	out = append(out, value[0])
	for i, part := range jsondiff.Split(value) {
		if i > 0 {
			out = append(out, ',')
		}
		if value.Kind() == '{' {
			out = append(jsonout.String(out, w.text("key", part.Key)), ':')
		}
		out = w.appendJSON(out, part.Value)
	}
	return append(out, value[len(value)-1])
}

// text gives a player's id or name its usual alias, and any other text one of the given kind.
func (w rewriter) text(kind, given string) string {
	if alias := w.mentioned[given]; alias != "" {
		return alias
	}
	return w.of(kind, given)
}
