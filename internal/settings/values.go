package settings

import (
	"fmt"
	"iter"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/muster/muster/internal/strictjson"
)

// Fields pairs each row of the table with its field of values, which points to a domain.Settings.
func Fields(values any) iter.Seq2[*Setting, reflect.Value] {
	return func(yield func(*Setting, reflect.Value) bool) {
		fields := reflect.ValueOf(values).Elem()
		for i := range Table {
			if !yield(&Table[i], fields.Field(i)) {
				return
			}
		}
	}
}

// Defaults returns a domain.Settings that has every default.
func Defaults[S any]() (values S) {
	for setting, field := range Fields(&values) {
		if setting.Default != nil {
			field.Set(reflect.ValueOf(setting.Default).Convert(field.Type()))
		}
	}
	return values
}

// Filled returns a record's domain.Settings with a value for each setting that the record lacks.
func Filled[S any](values S) S {
	for setting, field := range Fields(&values) {
		if setting.Absent != nil && field.IsZero() {
			field.Set(reflect.ValueOf(setting.Absent))
		}
	}
	return values
}

// Trimmed undoes [Filled], so that a record names a later setting only if the lobby uses it.
func Trimmed[S any](values S) S {
	for setting, field := range Fields(&values) {
		if setting.Absent != nil && field.Equal(reflect.ValueOf(setting.Absent)) {
			field.SetZero()
		}
	}
	return values
}

var color = regexp.MustCompile(ColorPattern)

// Problem says what is wrong with a value of the setting, in words that follow its name. It returns "" for a good value.
func (s *Setting) Problem(value reflect.Value) string {
	switch s.Type {
	case Int:
		return outOfRange(value.Int(), s.Min, s.Max)
	case Duration:
		return outOfRange(time.Duration(value.Int()), time.Duration(s.Min), time.Duration(s.Max))
	case Choice:
		return NotAmong(value.String(), s.Choices...)
	case Color:
		if !color.MatchString(value.String()) {
			return fmt.Sprintf("is %s, and must be a colour such as #2F81F7 or teal", strictjson.Quote(value.String()))
		}
	case Names:
		if slices.Contains(value.Interface().([]string), "") {
			return "has a map without a name"
		}
	}
	return ""
}

func outOfRange[N ~int64](value, least, most N) string {
	switch {
	case value < least:
		return fmt.Sprintf("is %v, and must be at least %v", value, least)
	case value > most:
		return fmt.Sprintf("is %v, and must be at most %v", value, most)
	}
	return ""
}

// NotAmong is the [Setting.Problem] of a value that has to be one of the choices.
func NotAmong(value string, choices ...string) string {
	if slices.Contains(choices, value) {
		return ""
	}
	return fmt.Sprintf("is %s, and must be one of %s", strictjson.Quote(value), strings.Join(choices, ", "))
}
