package socket

import (
	"context"
	"maps"
	"slices"

	"github.com/muster/muster/bus"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/social"
	"github.com/muster/muster/gateway/rulings"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/jsonview"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/internal/strictjson"
)

// playerCalls answers the calls that need more than passing on. Package rulings says which calls a player may make.
var playerCalls = map[string]func(*player, context.Context, []byte) ([]byte, error){
	protocol.CallList:      (*player).list,
	protocol.CallFind:      (*player).find,
	protocol.CallTicket:    (*player).ticket,
	protocol.CallCreate:    (*player).create,
	protocol.CallQuickJoin: (*player).quickJoin,
	protocol.CallSearchWhy: (*player).whySearching,
}

// essentialCalls pass a spent budget of work. Each costs about as much as a command, and is a player's way into their
// match or out of something.
var essentialCalls = []string{protocol.CallTicket, protocol.CallPartyLeave, protocol.CallPartyDecline, protocol.CallSearchCancel}

func (p *player) call(ctx context.Context, req *request) ([]byte, error) {
	given, _ := strictjson.Parse(req.Body) // A body that is no object is refused when it is decoded.
	call, err := rulings.CheckCall(req.Call, p.withoutOwnID(req.Call, given))
	if err != nil {
		return nil, err
	}
	if err := p.mayWork(); err != nil && !slices.Contains(essentialCalls, call.Name) {
		return nil, err
	}
	if bus.AnswersWithMe(call.Name) {
		return p.callForMe(ctx, call, req.Body)
	}
	var reply []byte
	if answer := playerCalls[call.Name]; answer != nil {
		reply, err = answer(p, ctx, req.Body)
	} else {
		reply, err = p.server.cfg.Client.CallJSON(ctx, call.Name, req.Body)
	}
	p.worked(callWork + len(reply))
	if err != nil {
		return nil, err
	}
	return rulings.CallReply(call, reply)
}

// sortWork is charged for a listing in another order than by id, which looks at every lobby that passes its filters.
const sortWork = 64 << 10

// list narrows a listing to the lobbies that the player can reach.
func (p *player) list(ctx context.Context, body []byte) ([]byte, error) {
	req, err := protocol.DecodeRequest[protocol.ListRequest](body)
	switch {
	case err != nil:
		return nil, err
	case req.Player != "" && req.Player != p.id:
		return nil, domain.Refuse(domain.CodeNotAllowed, "a player may not list another player's lobbies")
	case slices.ContainsFunc(slices.Collect(maps.Keys(req.Attributes)), jsonview.IsPrivate):
		return nil, domain.Refuse(domain.CodeNotAllowed, "a player may not filter by a private attribute")
	}
	if req.Order != "" && req.Order != "id" {
		p.worked(sortWork)
	}
	reachable := true
	if only := p.identity.Load().Lobby; only != "" {
		reachable, req.Lobby = req.Lobby == "" || req.Lobby == string(only), string(only)
	} else if req.Player == "" {
		req.Modes = p.server.cfg.Bus.Modes().Names()
		reachable = len(req.Modes) > 0
	}
	if !reachable {
		return protocol.EncodeReply(protocol.ListReply{}, nil), nil
	}
	return p.server.cfg.Client.CallJSON(ctx, protocol.CallList, jsonout.Value(nil, req))
}

// explainWork is charged for searches.why, which compares the search with a sample of the queue.
const explainWork = 4 << 10

func (p *player) whySearching(ctx context.Context, _ []byte) ([]byte, error) {
	p.worked(explainWork)
	return p.server.cfg.Client.CallJSON(ctx, protocol.CallSearchWhy, jsonout.Value(nil, social.PlayerRequest{Player: p.id}))
}

// find answers as if a lobby that the player cannot reach had no code.
func (p *player) find(ctx context.Context, body []byte) ([]byte, error) {
	req, err := protocol.DecodeRequest[protocol.FindRequest](body)
	if err != nil {
		return nil, err
	}
	if err := p.mayGuess(); err != nil {
		return nil, err
	}
	lobby, err := p.server.cfg.Client.Find(ctx, req.Code)
	switch {
	case protocol.CodeOf(err) == domain.CodeLobbyNotFound, err == nil && p.confinedFrom(lobby):
		p.guessedWrong()
		err = notFound(lobby)
	case err == nil:
		_, err = p.reach(ctx, lobby, req.Code)
	}
	if protocol.CodeOf(err) == domain.CodeLobbyNotFound {
		return nil, domain.Refuse(domain.CodeLobbyNotFound, "no lobby has that code")
	}
	return protocol.EncodeReply(protocol.FindReply{Lobby: string(lobby)}, nil), err
}

// ticket asks the service for the seat, since a ticket must not rest on a state that is a moment old.
func (p *player) ticket(ctx context.Context, body []byte) ([]byte, error) {
	req, err := protocol.DecodeRequest[protocol.TicketRequest](body)
	if err != nil {
		return nil, err
	}
	lobby := domain.LobbyID(req.Lobby)
	if err := lobby.Check(); err != nil {
		return nil, err
	}
	switch found, err := p.reach(ctx, lobby, ""); {
	case err != nil:
		return nil, err
	case !found.Member:
		return nil, p.notAMember()
	case found.Closed:
		return nil, domain.Refuse(domain.CodeLobbyClosed, "lobby %s has closed", lobby)
	case !found.Seated:
		return nil, domain.Refuse(domain.CodeNotAPlayer, "a spectator has no seat, and so gets no ticket")
	}
	ticket, err := p.server.cfg.Tokens.Ticket(p.id, lobby)
	return protocol.EncodeReply(ticket, nil), err
}
