package strictjson

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// FieldError says what is wrong with one field.
type FieldError struct {
	Path    string // such as players[1].name
	Problem string // the rest of the sentence, such as "is missing"
}

func (e *FieldError) Error() string { return "field " + Quote(e.Path) + " " + e.Problem }

// within places err under the given step of a path.
func within(step string, err error) error {
	var field *FieldError
	switch {
	case !errors.As(err, &field):
		return &FieldError{Path: step, Problem: err.Error()}
	case strings.HasPrefix(field.Path, "["):
		return &FieldError{Path: step + field.Path, Problem: field.Problem}
	}
	return &FieldError{Path: step + "." + field.Path, Problem: field.Problem}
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
