package catalog

import (
	"fmt"

	"github.com/muster/muster/internal/jsonout"
)

const (
	invalidCatalog       = "invalid_catalog"
	invalidCommand       = "invalid_command"
	invalidLoadout       = "invalid_loadout"
	itemNotAllowed       = "item_not_allowed"
	noCharacterInLoadout = "no_character_in_loadout"
	notAvailable         = "not_available"
	tooLarge             = "too_large"
	unknownAbility       = "unknown_ability"
	unknownCharacter     = "unknown_character"
	unknownItem          = "unknown_item"
)

// Error is a refusal. Every error of this package is an *Error.
type Error struct {
	// Code is the protocol's code, such as unknown_character.
	Code string `json:"code"`
	// Message gives the exact reason, and is safe to log: of a loadout it has only lengths,
	// positions and indexes. A catalog's faults stand one to a line.
	Message string `json:"message"`
	// Details is the text of a JSON object with the values that a refused pick's message uses, or empty.
	Details string `json:"-"`
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

func refuse(code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// details are the values of a refusal.
type details map[string]any

func (values details) refuse(code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...), Details: string(jsonout.Value(nil, values))}
}
