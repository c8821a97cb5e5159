package domain

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/internal/jsonout"
)

// RawJSON is the text of a JSON value, such as `{"winner":0}`. The empty string stands for null. It is a string so
// that the structs which hold one can be compared.
type RawJSON string

// MarshalJSON writes the value.
func (j RawJSON) MarshalJSON() ([]byte, error) {
	if j == "" {
		return []byte("null"), nil
	}
	return []byte(j), nil
}

// UnmarshalJSON keeps the value as a record writes it, without the sender's spacing.
func (j *RawJSON) UnmarshalJSON(data []byte) error {
	text, err := jsonout.Try(nil, jsontext.Value(data))
	*j = RawJSON(text)
	if *j == "null" {
		*j = ""
	}
	return err
}
