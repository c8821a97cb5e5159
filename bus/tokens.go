package bus

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/protocol"
)

const playerKeyName, revocationPrefix = "player_key", "revoked."

// revocationKey hashes the id, so that a revocation outlives the erasure of its player without naming them.
func revocationKey(player domain.PlayerID) string {
	return fmt.Sprintf("%s%x", revocationPrefix, sha256.Sum256([]byte(player)))
}

// revokeTokens refuses a player's tokens from now on. A token says only in which second it was issued, so the
// revocation covers the whole of this second, and the reply waits for the next. A token issued after the reply is good.
func (s *Service) revokeTokens(ctx context.Context, req protocol.RevocationRequest) (protocol.RevocationReply, error) {
	at := s.cfg.Clock.Now().UTC().Truncate(time.Second).Add(time.Second)
	revoked := protocol.RevocationReply{RevokedAt: &at}
	s.revoked.keys.Store(revocationKey(req.Player), nil)
	err := s.store.Meta.WithRoom(ctx, func() error { return s.store.Meta.Put(ctx, revocationKey(req.Player), jsonout.Value(nil, revoked)) })
	if err == nil {
		err = s.store.NoteKeys(ctx)
	}
	if err != nil {
		return revoked, fmt.Errorf("storing a revocation: %w", err)
	}
	if err := s.nc.Publish(s.namespace.Revocations(), []byte(req.Player)); err != nil {
		return revoked, fmt.Errorf("announcing a revocation: %w", err)
	}
	store.Pause(ctx, at.Sub(s.cfg.Clock.Now()))
	return revoked, nil
}

// RevokedAt is tokens.revoked for the gateway of the same process. Like [Service.Send], it asks again while the service
// is unavailable.
func (s *Service) RevokedAt(ctx context.Context, player domain.PlayerID) (*time.Time, error) {
	revoked, err := persistently(ctx, func() (protocol.RevocationReply, error) {
		return s.revokedAt(ctx, protocol.RevocationRequest{Player: player})
	})
	return revoked.RevokedAt, err
}

func (s *Service) revokedAt(ctx context.Context, req protocol.RevocationRequest) (protocol.RevocationReply, error) {
	var revoked protocol.RevocationReply
	key, get := revocationKey(req.Player), s.store.Meta.Get
	if s.revoked.lacks(ctx, s.store.Meta, key) {
		if s.cfg.Embedded {
			return revoked, nil
		}
		get = s.store.Meta.GetRecent // Another worker may just have written it.
	}
	stored, _, err := get(ctx, key)
	if err == nil && stored != nil {
		err = json.Unmarshal(stored, &revoked)
	}
	if err != nil {
		return revoked, fmt.Errorf("reading a revocation: %w", err)
	}
	return revoked, nil
}

// verifyTicket passes the request on, since the service has none of the players' keys.
func (s *Service) verifyTicket(ctx context.Context, r *request) ([]byte, error) {
	answer, err := s.nc.RequestWithContext(ctx, s.namespace.TicketChecks(), r.Data)
	switch {
	case errors.Is(err, nats.ErrNoResponders):
		return nil, domain.Refuse(domain.CodeUnauthorized, "this service takes no players, and so has given out no ticket")
	case err != nil:
		return nil, fmt.Errorf("checking a ticket: %w", err)
	}
	return answer.Data, nil
}

// PlayerKey returns a random secret that every worker of the store shares. The first call makes it. It lasts as long
// as the store does, and no backup or call gives it out.
func (s *Service) PlayerKey(ctx context.Context) ([]byte, error) {
	for {
		key, at, err := s.store.Meta.Get(ctx, playerKeyName)
		if err == nil && key == nil {
			key = []byte(rand.Text() + rand.Text())
			_, err = s.store.Meta.Swap(ctx, playerKeyName, key, at)
		}
		switch {
		case err == nil:
			return key, nil
		case !errors.Is(err, store.ErrConflict): // After a conflict, another worker has made the key first.
			return nil, fmt.Errorf("reading the players' key: %w", err)
		}
	}
}
