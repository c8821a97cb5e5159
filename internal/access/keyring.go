package access

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Key is one token of a [Keyring].
type Key struct {
	Role Role
	// Name tells the key from the keyring's others, past and present. It holds nothing of the token.
	Name string
	// Revoked ends when the key is taken out of the keyring. Whatever was opened with the key should end too.
	Revoked context.Context

	token  string
	revoke context.CancelFunc
}

// Keyring holds the tokens in force, which can be replaced while they are in use. It is safe for concurrent use.
// A nil Keyring has no tokens.
type Keyring struct {
	mu     sync.RWMutex
	keys   []*Key // the longest token first
	issued int
}

// NewKeyring returns a keyring of tokens that have passed [Tokens.Check].
func NewKeyring(tokens Tokens) *Keyring {
	k := &Keyring{}
	k.put(tokens)
	return k
}

// Replace puts other tokens in force, and returns the keys that it has revoked. After an error nothing has changed.
// Listeners decide at their start whether clients need a token, so Replace refuses to change that.
func (k *Keyring) Replace(tokens Tokens) (revoked []*Key, err error) {
	if err := tokens.Check(); err != nil {
		return nil, err
	}
	if k.Any() != (tokens != Tokens{}) {
		return nil, errors.New("turning tokens on or off takes a restart")
	}
	return k.put(tokens), nil
}

func (k *Keyring) put(tokens Tokens) (revoked []*Key) {
	k.mu.Lock()
	defer k.mu.Unlock()
	revoked, k.keys = slices.Clone(k.keys), nil
	for role, token := range tokens.all {
		same := func(key *Key) bool { return key.Role == role && key.token == token }
		if slices.ContainsFunc(k.keys, same) {
			continue
		}
		if i := slices.IndexFunc(revoked, same); i >= 0 {
			k.keys = append(k.keys, revoked[i])
			revoked = slices.Delete(revoked, i, i+1)
			continue
		}
		k.issued++
		key := &Key{Role: role, Name: fmt.Sprintf("%s-%d", role, k.issued), token: token}
		key.Revoked, key.revoke = context.WithCancel(context.Background())
		k.keys = append(k.keys, key)
	}
	slices.SortFunc(k.keys, func(a, b *Key) int { return len(b.token) - len(a.token) })
	for _, key := range revoked {
		key.revoke()
	}
	return revoked
}

func (k *Keyring) present() []*Key {
	if k == nil {
		return nil
	}
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.keys
}

// Any reports whether a token is set, and so whether clients need one.
func (k *Keyring) Any() bool { return len(k.present()) > 0 }

// Find returns the key of a token, or nil. The time that it takes does not depend on how much of a token is right.
func (k *Keyring) Find(token string) (found *Key) {
	for _, key := range k.present() {
		if SameSecret(key.token, token) {
			found = key
		}
	}
	return found
}

// Redact replaces each token in text. The longest goes first, because one token may contain another.
func (k *Keyring) Redact(text, replacement string) string {
	for _, key := range k.present() {
		text = strings.ReplaceAll(text, key.token, replacement)
	}
	return text
}
