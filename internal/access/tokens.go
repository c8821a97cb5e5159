package access

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxTokenBytes keeps a token well inside the NATS CONNECT line.
const maxTokenBytes = 512

// Tokens holds each role's secrets, one a line, so that an old and a new one can both work. A role whose field is
// empty cannot sign in.
type Tokens struct {
	Game     string
	Observer string
	Admin    string
}

// Of returns the tokens of a role, or "" if it has none.
func (t Tokens) Of(role Role) string {
	switch role {
	case Game:
		return t.Game
	case Observer:
		return t.Observer
	case Admin:
		return t.Admin
	}
	return ""
}

// all yields each token with its role.
func (t Tokens) all(yield func(Role, string) bool) {
	for _, role := range Roles() {
		if t.Of(role) == "" {
			continue
		}
		for token := range strings.SplitSeq(t.Of(role), "\n") {
			if !yield(role, token) {
				return
			}
		}
	}
}

// Check refuses a token that two roles share or that a client could not send.
// The error never holds a token.
func (t Tokens) Check() error {
	owners := map[string]Role{}
	for role, token := range t.all {
		switch {
		case len(token) > maxTokenBytes:
			return fmt.Errorf("the %s token is longer than %d bytes", role, maxTokenBytes)
		case token == "", token != strings.TrimSpace(token), strings.ContainsFunc(token, unicode.IsControl), !utf8.ValidString(token):
			return fmt.Errorf("the %s token must be text with no line break and no space at either end", role)
		case owners[token] != "" && owners[token] != role:
			return fmt.Errorf("the %s and %s roles have the same token; give each its own", owners[token], role)
		}
		owners[token] = role
	}
	return nil
}

// SameSecret reports, in constant time, whether given is the non-empty secret.
func SameSecret(secret, given string) bool {
	a, b := sha256.Sum256([]byte(secret)), sha256.Sum256([]byte(given))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && secret != ""
}
