package domain

import (
	"errors"
	"strconv"

	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/strictjson"
)

// TeamRef names a team in a command. The zero value names none.
type TeamRef struct {
	text    string
	index   int
	given   bool
	byIndex bool
}

// TeamIndex names a team by its index.
func TeamIndex(index int) TeamRef { return TeamRef{index: index, given: true, byIndex: true} }

// TeamNamed names a team by text that is tried as a tag, as a name, and then as an index.
func TeamNamed(text string) TeamRef { return TeamRef{text: text, given: true} }

// IsZero reports whether no team is named.
func (r TeamRef) IsZero() bool { return !r.given }

func (r TeamRef) String() string {
	if r.byIndex {
		return strconv.Itoa(r.index)
	}
	return r.text
}

// MarshalJSON writes a number, a string, or null for the zero value.
func (r TeamRef) MarshalJSON() ([]byte, error) {
	switch {
	case !r.given:
		return []byte("null"), nil
	case r.byIndex:
		return []byte(r.String()), nil
	}
	return jsonout.String(nil, r.text), nil
}

// UnmarshalJSON reads a number or a string.
func (r *TeamRef) UnmarshalJSON(data []byte) error {
	if text, ok := strictjson.Text(data); ok {
		*r = TeamNamed(text)
	} else if index, ok := strictjson.Whole(data); ok {
		*r = TeamIndex(int(index))
	} else {
		return errors.New("must be a team's index, tag or name")
	}
	return nil
}
