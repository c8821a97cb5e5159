package token

import (
	"context"
	"slices"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/jonboulle/clockwork"
	"github.com/rs/zerolog"

	"github.com/muster/muster/domain"
)

// Identity is what a token or a ticket says about its holder.
type Identity struct {
	Player domain.PlayerID
	// Name, if it is set, is the only name that the player can have in a lobby.
	Name string
	// Lobby, if it is set, is the only lobby that the player can reach.
	Lobby domain.LobbyID
	Guest bool
	// Claims are what the studio vouches for about the player. They have passed [domain.CheckClaims].
	Claims domain.Claims
	// IssuedAt is zero for a token that does not say.
	IssuedAt, ExpiresAt time.Time

	// The token was signed with this secret or, if it is empty, with the provider's key of this id.
	secret, keyID string
}

// Config says which tokens an [Authority] accepts. It needs Secrets, or a Provider and a TicketSecret.
type Config struct {
	// Secrets have passed [CheckSecrets]. The first signs.
	Secrets  []string
	Provider Provider
	// TicketSecret signs tickets while there are no Secrets.
	TicketSecret string
	// RevokedAt returns when a player's tokens were last revoked, or nil. Its error is a refusal.
	RevokedAt func(context.Context, domain.PlayerID) (*time.Time, error)
	Clock     clockwork.Clock
	Log       zerolog.Logger
}

// Authority issues and checks tokens and tickets. It is safe for concurrent use. A nil one admits nobody.
type Authority struct {
	cfg             Config
	logins, tickets keyList
	provided        *keySet // nil without a provider
	keysChanged     chan struct{}
	refusals        zerolog.Logger
}

// New returns an authority, which keeps its provider's keys current until ctx ends.
func New(ctx context.Context, cfg Config) (*Authority, error) {
	if err := cfg.Provider.Check(); err != nil {
		return nil, err
	}
	// Anyone can send a bad token, so the lines that they cause are bounded.
	a := &Authority{cfg: cfg, keysChanged: make(chan struct{}, 1), refusals: cfg.Log.Sample(&zerolog.BurstSampler{Burst: 30, Period: 10 * time.Second})}
	a.SetSecrets(cfg.Secrets)
	if cfg.Provider.JWKS != "" {
		a.provided = newKeySet(ctx, cfg.Provider.JWKS, cfg.Clock, cfg.Log, a.noteKeysChanged)
	}
	return a, nil
}

// SetSecrets replaces the secrets.
func (a *Authority) SetSecrets(secrets []string) {
	var tickets []string
	for _, secret := range secrets {
		tickets = append(tickets, ticketKey(secret))
	}
	if len(secrets) == 0 {
		tickets = []string{ticketKey(a.cfg.TicketSecret)}
	}
	a.logins.keys.Store(new(slices.Clone(secrets)))
	a.tickets.keys.Store(&tickets)
	a.noteKeysChanged()
}

func (a *Authority) noteKeysChanged() {
	select {
	case a.keysChanged <- struct{}{}:
	default:
	}
}

// KeysChanged yields when a secret or a provider's key may have been taken out of use. It is for one reader.
func (a *Authority) KeysChanged() <-chan struct{} { return a.keysChanged }

// CheckKey refuses an identity with token_expired if the key that signed its token is no longer in use. Its player then
// asks for a new token.
func (a *Authority) CheckKey(id Identity) error {
	if slices.Contains(a.logins.all(), id.secret) || id.secret == "" && a.provided != nil && len(a.provided.withID(id.keyID)) > 0 {
		return nil
	}
	return domain.Refuse(domain.CodeTokenExpired, "the key that signed the token is no longer in use")
}

// Ready fails while the provider's document has no usable key. A provider that is down does not make it fail, since
// that needs no change here, and leaves everything but new sign-ins working.
func (a *Authority) Ready() error {
	if a != nil && a.provided != nil && a.provided.unusable() {
		return domain.Refuse(domain.CodeUnavailable, "%v", errNoUsableKeys)
	}
	return nil
}

// sign dates an identity, and returns it as a JWT with the time at which that expires.
func (a *Authority) sign(keys *keyList, id Identity, ttl time.Duration) (string, time.Time, error) {
	now := a.cfg.Clock.Now().UTC()
	expires := now.Add(ttl + time.Second - 1).Truncate(time.Second) // A JWT has whole seconds, so this rounds up.
	times := jwt.RegisteredClaims{IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(expires)}
	signed, err := keys.sign(ownClaims{
		commonClaims: commonClaims{RegisteredClaims: times, Player: id.Player, Lobby: id.Lobby},
		Name:         id.Name, Guest: id.Guest, Claims: id.Claims,
	})
	return signed, expires, err
}
