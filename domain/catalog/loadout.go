package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/internal/strictjson"
)

// loadout is a parsed equipped_json.
type loadout struct {
	character reference
	items     []reference
}

func hasLoadout(raw []byte) bool {
	return len(raw) > 0 && string(bytes.TrimSpace(raw)) != "null"
}

func parseLoadout(raw []byte) (loadout, error) {
	payload := unwrap(raw)
	if len(payload) > MaxLoadoutBytes {
		return loadout{}, details{"limit": "equipped_json_bytes", "max": MaxLoadoutBytes}.refuse(
			tooLarge, "equipped_json has %d bytes, more than the limit of %d KiB", len(payload), MaxLoadoutBytes>>10)
	}
	entries, err := readEquipped(bytes.TrimPrefix(payload, []byte("\ufeff")))
	if err != nil {
		return loadout{}, details{"bytes": len(payload)}.refuse(invalidLoadout, "the loadout (%d bytes) %v", len(payload), err)
	}
	for i, entry := range entries {
		if entry.slot == characterSlot {
			return loadout{character: entry, items: append(entries[:i], entries[i+1:]...)}, nil
		}
	}
	return loadout{}, details{"bytes": len(payload)}.refuse(
		noCharacterInLoadout, "the loadout (%d bytes) has no entry for the slot %q", len(payload), characterSlot)
}

// unwrap returns what a JSON string holds, and anything else as it is.
func unwrap(raw []byte) []byte {
	const longestEscape = len(`\u0000`)
	if len(raw) <= longestEscape*MaxLoadoutBytes+len(`""`) && jsontext.Value(raw).Kind() == '"' {
		if inner, err := jsontext.AppendUnquote(nil, bytes.TrimSpace(raw)); err == nil {
			return inner
		}
	}
	return raw
}

// readEquipped returns errors that complete the sentence "the loadout ...". The JSON library's own
// messages quote their input, so none is passed on.
func readEquipped(payload []byte) ([]reference, error) {
	if err := checkSyntax(payload); err != nil {
		return nil, err
	}
	if jsontext.Value(payload).Kind() != '{' {
		return nil, errors.New("is not a JSON object")
	}
	var document struct {
		Equipped []jsontext.Value `json:"equipped"`
	}
	if json.Unmarshal(payload, &document) != nil {
		return nil, errors.New(`has an "equipped" that is not a list`)
	}
	entries := make([]reference, len(document.Equipped))
	first := map[string]int{}
	for i, raw := range document.Equipped {
		entry, err := readEquippedEntry(raw)
		if err != nil {
			return nil, fmt.Errorf("has a bad entry %d: %w", i+1, err)
		}
		if earlier, twice := first[entry.slot]; twice {
			return nil, fmt.Errorf("has one slot twice, in entries %d and %d", earlier+1, i+1)
		}
		entry.number = i + 1
		entries[i], first[entry.slot] = entry, i
	}
	return entries, nil
}

func checkSyntax(payload []byte) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(payload))
	for {
		_, err := decoder.ReadToken()
		switch {
		case err != nil:
			return syntaxFault(err)
		case decoder.StackDepth() > MaxDepth:
			return fmt.Errorf("is nested deeper than %d levels", MaxDepth)
		case decoder.StackDepth() > 0:
		case len(bytes.Trim(payload[decoder.InputOffset():], " \t\r\n")) > 0:
			return fmt.Errorf("has more text after its JSON ends at byte %d", decoder.InputOffset())
		default:
			return nil
		}
	}
}

func syntaxFault(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("ends in the middle of its JSON")
	case !errors.As(err, &syntax):
		return errors.New("is empty")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("repeats a key at byte %d", syntax.ByteOffset+1)
	default:
		return fmt.Errorf("is not valid JSON at byte %d", syntax.ByteOffset+1)
	}
}

func readEquippedEntry(raw jsontext.Value) (reference, error) {
	var entry struct {
		Slot  string         `json:"slot"`
		Index jsontext.Value `json:"catalog_index"`
		ID    jsontext.Value `json:"id"`
	}
	switch {
	case raw.Kind() != '{':
		return reference{}, errors.New("it is not an object")
	case json.Unmarshal(raw, &entry) != nil:
		return reference{}, errors.New("its slot is not a string")
	case entry.Slot == "":
		return reference{}, errors.New("it has no slot")
	case len(entry.Index) == 0 || entry.Index.Kind() == 'n':
		id, isText := strictjson.Text(entry.ID)
		if entry.ID.Kind() == '0' {
			id, isText = string(entry.ID), true
		}
		if !isText || id == "" {
			return reference{}, errors.New("it has no catalog_index and no id")
		}
		return reference{slot: fold(entry.Slot), id: id}, nil
	}
	index, ok := wholeNumber(string(entry.Index))
	if !ok {
		return reference{}, errors.New("its catalog_index is not a whole number")
	}
	return reference{slot: fold(entry.Slot), index: &index}, nil
}

// wholeNumber also takes 1.0, which is how engines that have only doubles write 1.
func wholeNumber(text string) (int, bool) {
	if number, err := strconv.Atoi(text); err == nil {
		return number, true
	}
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) > math.MaxInt32 {
		return 0, false
	}
	return int(number), true
}
