package domain

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// HiddenPassword stands in a stored command for each password that it gave.
const HiddenPassword = "[hidden]"

// verifier is "salt.key", both in hex.
type verifier string

// passwordRounds keeps a check near a millisecond, since every join of a lobby with a password pays for one.
const passwordRounds = 4096

func newVerifier(salt, password string) verifier {
	key, err := pbkdf2.Key(sha256.New, password, []byte(salt), passwordRounds, sha256.Size)
	if err != nil {
		return ""
	}
	return verifier(salt + "." + hex.EncodeToString(key))
}

func (v verifier) salt() string {
	salt, _, _ := strings.Cut(string(v), ".")
	return salt
}

func (v verifier) equals(other verifier) bool {
	return v != "" && subtle.ConstantTimeCompare([]byte(v), []byte(other)) == 1
}

func (v verifier) accepts(password string) bool { return v.equals(newVerifier(v.salt(), password)) }

// hidePasswords returns c with its passwords hidden, and tells found of each: first the one that c sets, with
// no joiner, and then the one that each joiner gives.
func hidePasswords(c Command, found func(joiner PlayerID, password string)) Command {
	hide := func(joiner PlayerID, password *string, shared string) {
		if given := cmp.Or(*password, shared); given != "" {
			found(joiner, given)
		}
		if *password != "" {
			*password = HiddenPassword
		}
	}
	hideEach := func(joins []Join, shared string) []Join {
		joins = slices.Clone(joins)
		for i := range joins {
			hide(joins[i].Player, &joins[i].Password, shared)
		}
		return joins
	}
	switch c := c.(type) {
	case Create:
		hide("", &c.Password, "")
		c.Players = hideEach(c.Players, "")
		return c
	case SetPassword:
		hide("", &c.Password, "")
		return c
	case Join:
		hide(c.Player, &c.Password, "")
		return c
	case JoinParty:
		c.Players = hideEach(c.Players, c.Password)
		if c.Password != "" {
			c.Password = HiddenPassword
		}
		return c
	}
	return c
}

// judgePasswords turns a command's passwords into the record's verdicts, so that the rules never see one.
// The record's secret is the verifier of the first.
func (d *decision) judgePasswords(c Command) Command {
	inputs := &d.record.Inputs
	if recorded := d.env.verdicts; recorded != nil {
		inputs.PasswordRight, inputs.PasswordSame = recorded.PasswordRight, recorded.PasswordSame
		return c
	}
	var current, derived verifier
	var last string
	if d.password != nil {
		current = *d.password
	}
	return hidePasswords(c, func(joiner PlayerID, password string) {
		if password != last {
			last, derived = password, newVerifier(cmp.Or(current.salt(), d.newSalt()), password)
		}
		d.record.Secret = cmp.Or(d.record.Secret, string(derived))
		if joiner == "" {
			inputs.PasswordSame, current = current.equals(derived), derived
		} else if current.equals(derived) {
			inputs.PasswordRight = append(inputs.PasswordRight, joiner)
		}
	})
}

func (d *decision) newSalt() string {
	sum := sha256.Sum256(fmt.Append(nil, d.env.Salt, d.id, d.record.Revision))
	return hex.EncodeToString(sum[:16])
}

// SetPassword sets the password that newcomers must give. An empty one removes it.
type SetPassword struct {
	Password string `json:"password"`
}

func (c SetPassword) decide(d *decision) error {
	removesNone := c.Password == "" && d.password == nil
	if !removesNone && !d.record.Inputs.PasswordSame {
		d.emit(PasswordChanged{HasPassword: c.Password != ""})
	}
	return nil
}

// PasswordChanged says that the lobby has a new password, or none.
type PasswordChanged struct {
	HasPassword bool `json:"has_password"`
}

func (e PasswordChanged) apply(l *Lobby) {
	l.password = nil
	if e.HasPassword {
		l.password = new(l.secret)
	}
}
