// Package names cleans the names of players and teams.
package names

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxRunes = 64

// Clean makes text fit for display, or returns fallback if nothing visible is left.
func Clean(text, fallback string) string {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		if isHidden(r) {
			return -1
		}
		return r
	}, text))
	if utf8.RuneCountInString(text) > maxRunes {
		text = string([]rune(text)[:maxRunes])
	}
	if !strings.ContainsFunc(text, isVisible) {
		return fallback
	}
	return text
}

// isHidden reports whether a character is removed from names. The zero-width joiner and non-joiner stay, since emoji and
// several scripts need them.
func isHidden(r rune) bool {
	switch r {
	case '\u200b', '\u2060', '\ufeff', '\u180e', '\u2028', '\u2029':
		return true
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

// isVisible reports whether a character draws anything. Fillers, joiners, variation selectors and blank symbols do not.
func isVisible(r rune) bool {
	switch r {
	case '\u2800', '\ufffc', '\U00013441', '\U00013442', '\U00016fe4', '\U0001d159':
		return false
	}
	return unicode.Is(unicode.Prepended_Concatenation_Mark, r) ||
		!unicode.In(r, unicode.White_Space, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}
