package strictjson

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/go-json-experiment/json"
)

// FieldError says what is wrong with one field.
type FieldError struct {
	Path    string // such as players[1].name
	Problem string // the rest of the sentence, such as "is missing"
}

func (e *FieldError) Error() string { return "field " + Quote(e.Path) + " " + e.Problem }

// explain turns the library's error about a value of type root, which lies at path, into a [FieldError].
func explain(path string, root reflect.Type, err error) error {
	fault, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return fmt.Errorf("the body is not valid JSON: %s", describeSyntax(err))
	}
	parent, t := root, root
	for token := range fault.JSONPointer.Tokens() {
		parent = indirect(t)
		switch parent.Kind() {
		case reflect.Slice:
			path, t = path+"["+token+"]", parent.Elem()
		case reflect.Map:
			path, t = path+"."+token, parent.Elem()
		case reflect.Struct:
			path, t = path+"."+token, FieldType(parent, token)
		}
	}
	field := &FieldError{Path: strings.TrimPrefix(path, ".")}
	switch {
	case errors.Is(err, json.ErrUnknownName):
		field.Problem = "is unknown" + Suggest(fault.JSONPointer.LastToken(), fieldNames(parent))
	case fault.Err != nil && (errors.Is(err, errNegative) || readsItself(indirect(t))):
		field.Problem = fault.Err.Error()
	default:
		field.Problem = expected(indirect(t))
	}
	return field
}

func readsItself(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

func expected(t reflect.Type) string {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		return "must be a string"
	case kind == reflect.Bool:
		return "must be true or false"
	case isWhole(kind):
		return "must be a whole number"
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return "must be a string of base64"
	case kind == reflect.Slice:
		return "must be a list"
	case kind == reflect.Map || kind == reflect.Struct:
		return "must be an object"
	}
	return "has a value that is out of range"
}

const longestQuoted = 80

// Quote makes a sender's text fit for a message: short, and with no control characters.
func Quote[S ~string](text S) string {
	if len(text) > longestQuoted {
		return strconv.Quote(strings.ToValidUTF8(string(text[:longestQuoted]), "") + "…")
	}
	return strconv.Quote(string(text))
}

// Suggest returns `; did you mean "x"?` for the known word that word most likely stands for, or "".
func Suggest(word string, known []string) string {
	if len(word) > longestQuoted {
		return ""
	}
	plain := strings.NewReplacer("_", "", "-", "", " ", "")
	word = plain.Replace(strings.ToLower(word))
	best, bestDistance := "", min(3, len(word)/2+1)
	for _, candidate := range known {
		bare := plain.Replace(candidate)
		distance := levenshtein.ComputeDistance(word, bare)
		if word == bare+"id" {
			distance = 1
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("; did you mean %q?", best)
}
