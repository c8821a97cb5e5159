package socket

import (
	"context"
	"math"

	"github.com/muster/muster/cmd/muster/internal/refusal"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

// standing is how a player comes to a lobby that they can reach.
type standing struct {
	member bool
	// reservedOnly is the lobby's setting. It is read only for someone who is not a member.
	reservedOnly bool
}

// notFound is the one answer for a lobby that a player cannot reach, whether or not it exists.
func notFound(lobby domain.LobbyID) error {
	return refusal.New(domain.CodeLobbyNotFound, "there is no lobby %s", lobby)
}

func (p *player) notAMember() error {
	return refusal.New(domain.CodeNotAMember, "%s is not in this lobby", p.id)
}

// reach decides whether the player can reach a lobby: as a member, by a token that names it, or because it has a mode.
// A private lobby of a mode also needs its join code.
func (p *player) reach(ctx context.Context, lobby domain.LobbyID, code string) (standing, error) {
	if p.confinedFrom(lobby) {
		return standing{}, notFound(lobby)
	}
	// The queue of notifications is the smallest view that only a member has.
	_, err := p.server.cfg.Client.Notifications(ctx, lobby, p.id, math.MaxInt32)
	if err == nil {
		return standing{member: true}, nil
	}
	if code != "" {
		if err := p.mayGuess(); err != nil {
			return standing{}, err
		}
	}
	var view projections.Lobby
	if refusal.Code(err) == domain.CodeNotAMember {
		view, err = p.reachAsNewcomer(ctx, lobby, code)
	}
	if failure := refusal.Code(err); failure != domain.CodeLobbyNotFound && failure != domain.CodeLobbyDamaged {
		return standing{reservedOnly: view.Settings.ReservedOnly}, err
	}
	if code != "" {
		p.guessedWrong()
	}
	return standing{}, notFound(lobby)
}

func (p *player) reachAsNewcomer(ctx context.Context, lobby domain.LobbyID, code string) (projections.Lobby, error) {
	cfg := &p.server.cfg
	snapshot, err := cfg.Client.Lobby(ctx, lobby)
	switch view := snapshot.View; {
	case err != nil || p.identity.Load().Lobby == lobby:
		return view, err
	case !cfg.Modes.Has(view.Attributes):
		return view, notFound(lobby)
	case view.Settings.Visibility == "public":
		return view, nil
	case code == "":
		return view, notFound(lobby)
	}
	// The service knows how a code may be spelled.
	found, err := cfg.Client.Find(ctx, code)
	if err == nil && found != lobby || refusal.Code(err) == domain.CodeInvalidCommand {
		err = notFound(lobby)
	}
	return snapshot.View, err
}

// needMember refuses anyone but a member of the lobby. A socket that watches the lobby is a member's.
func (p *player) needMember(ctx context.Context, lobby domain.LobbyID, code string) error {
	if p.watching(lobby) != nil && !p.confinedFrom(lobby) {
		return nil
	}
	found, err := p.reach(ctx, lobby, code)
	if err == nil && !found.member {
		return p.notAMember()
	}
	return err
}
