package token

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/muster/muster/domain"
)

// leeway is how far the clock of whoever signs a token may be ahead.
const leeway = time.Minute

// lastExpiry bounds an expiry to the years that JSON can hold. An exp in milliseconds is beyond them.
var lastExpiry = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

// commonClaims mean the same in every token.
type commonClaims struct {
	jwt.RegisteredClaims
	// Player replaces the library's sub, so that it is checked as a player id and may be an integer.
	Player domain.PlayerID `json:"sub"`
	Lobby  domain.LobbyID  `json:"lobby,omitempty"`
}

// ownClaims are those of a token that a player secret has signed.
type ownClaims struct {
	commonClaims
	Name   string        `json:"name,omitempty"`
	Guest  bool          `json:"guest,omitempty"`
	Claims domain.Claims `json:"claims,omitempty"`
}

func (c commonClaims) identity() Identity {
	id := Identity{Player: c.Player, Lobby: c.Lobby, IssuedAt: cmp.Or(c.IssuedAt, &jwt.NumericDate{}).Time, ExpiresAt: c.ExpiresAt.UTC()}
	if id.ExpiresAt.After(lastExpiry) {
		id.ExpiresAt = lastExpiry
	}
	return id
}

// claimError is what is wrong with a token whose signature is good. Its holder may be told.
type claimError string

func (e claimError) Error() string { return string(e) }

// parse checks a token's signature and its times, and reads its claims.
func (a *Authority) parse(token string, claims jwt.Claims, algorithms []string, keys jwt.Keyfunc) error {
	_, err := jwt.ParseWithClaims(token, claims, keys,
		jwt.WithValidMethods(algorithms), jwt.WithExpirationRequired(), jwt.WithLeeway(leeway), jwt.WithTimeFunc(a.cfg.Clock.Now))
	if errors.Is(err, jwt.ErrTokenInvalidClaims) && !errors.Is(err, jwt.ErrTokenExpired) {
		return claimError("the " + strings.TrimPrefix(err.Error(), jwt.ErrTokenInvalidClaims.Error()+": "))
	}
	return err
}

// verifyOwn checks a token or a ticket against each of some secrets.
func (a *Authority) verifyOwn(token string, secrets *keyList) (Identity, error) {
	err := errors.New("the token is not a provider's, and there is no player secret")
	for _, secret := range secrets.all() {
		var c ownClaims
		err = a.parse(token, &c, []string{jwt.SigningMethodHS256.Name}, func(*jwt.Token) (any, error) { return []byte(secret), nil })
		if err == nil {
			id := c.identity()
			id.Name, id.Guest, id.Claims, id.secret = c.Name, c.Guest, c.Claims, secret
			return id, nil
		}
		if !errors.Is(err, jwt.ErrTokenSignatureInvalid) {
			break
		}
	}
	return Identity{}, err
}

// Admit returns the identity in a player's token. It refuses with unauthorized or token_expired, with overloaded if the
// token cannot be checked yet, or with unavailable.
func (a *Authority) Admit(ctx context.Context, token string) (Identity, error) {
	if a == nil {
		return Identity{}, domain.Refuse(domain.CodeUnauthorized, "the token is not one of this service's, which takes no players")
	}
	// The header only chooses whose keys are tried. Each kind of key verifies its own algorithms and no other.
	header, _, _ := jwt.NewParser().ParseUnverified(token, jwt.MapClaims{})
	if a.provided == nil || header == nil || header.Method == jwt.SigningMethodHS256 {
		id, err := a.verifyOwn(token, &a.logins)
		return a.conclude(ctx, id, err)
	}
	id, err := a.verifyProvided(ctx, token)
	id, err = a.conclude(ctx, id, err)
	// A provider's clock may be ahead. The token exists now, so any later revocation must cover it.
	if now := a.cfg.Clock.Now(); id.IssuedAt.After(now) {
		id.IssuedAt = now
	}
	return id, err
}

// conclude makes the checks that every token shares, and turns a failure into a refusal.
func (a *Authority) conclude(ctx context.Context, id Identity, err error) (Identity, error) {
	switch tooMuch := domain.CheckClaims("claims", id.Claims); {
	case err != nil:
	case !a.cfg.Clock.Now().Before(id.ExpiresAt): // The leeway is not for an expiry, which a socket keeps exactly.
		err = jwt.ErrTokenExpired
	case id.Player == "":
		err = claimError("the token has no sub, which is the player's id")
	case tooMuch != nil:
		err = claimError("the token's claims cannot be used: " + tooMuch.Error())
	default:
		return id, a.CheckRevoked(ctx, id)
	}
	return Identity{}, a.refuse(err)
}

// refuse logs which check a token has failed, and returns what its holder is told.
func (a *Authority) refuse(failure error) error {
	a.refusals.Info().Str("check", fmt.Sprintf("%.300s", failure)).Msg("refused a player's token")
	_, ofClaims := errors.AsType[claimError](failure)
	switch {
	case errors.Is(failure, jwt.ErrTokenExpired):
		return domain.Refuse(domain.CodeTokenExpired, "the token has expired")
	case errors.Is(failure, errNoKeysYet):
		return domain.Refuse(domain.CodeOverloaded, "the token cannot be checked yet; try again")
	case ofClaims:
		return domain.Refuse(domain.CodeUnauthorized, "%v", failure)
	}
	return domain.Refuse(domain.CodeUnauthorized, "the token is not one of this service's")
}

// CheckRevoked refuses an identity that was issued before its player's tokens were revoked.
func (a *Authority) CheckRevoked(ctx context.Context, id Identity) error {
	revokedAt, err := a.cfg.RevokedAt(ctx, id.Player)
	if err != nil {
		return err
	}
	if revokedAt != nil && id.IssuedAt.Before(*revokedAt) {
		return a.refuse(claimError("the token has been revoked"))
	}
	return nil
}
