package bus

import (
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/bus/internal/engine"
	"github.com/muster/muster/bus/internal/lobbies"
	"github.com/muster/muster/bus/internal/reply"
	"github.com/muster/muster/domain"
)

// decide has a lobby decide a command of the service's own, once.
func (s *Service) decide(ctx context.Context, lobby domain.LobbyID, command sent) replied {
	answer, err := decideOp.call(ctx, s, lobbies.Key(lobby), command)
	if err != nil {
		answer = failedReply(lobby, command.Request.ID, err)
	}
	var code domain.Code
	if answer.Refusal != nil {
		code = answer.Refusal.Code
	}
	s.metrics.CountCommand(command.Request.Command, code)
	return answer
}

// replied has the reply that a client would get, and its parts as Go values.
type replied struct {
	Reply   jsontext.Value  `json:"reply"`
	Refusal *domain.Refusal `json:"refusal,omitzero"`
	Lobby   domain.LobbyID  `json:"lobby,omitzero"`
	Receipt Receipt         `json:"receipt"`
}

func failedReply(lobby domain.LobbyID, id string, err error) replied {
	return replied{Reply: reply.Failed(lobby, id, err), Refusal: reply.Refusal(err), Lobby: lobby}
}

var decideOp = inAggregate("decide", func(_ *Service, c *engine.Cell, given sent) (answer replied, err error) {
	given.Request.TokenClaims = given.TokenClaims
	d, err := lobbies.Decide(c, &given.Request)
	if err != nil {
		return answer, err
	}
	answer.Refusal, answer.Lobby = d.Record.Error, d.Record.Lobby
	answer.Receipt = Receipt{Revision: d.Record.Revision, Duplicate: d.Duplicate, Bytes: d.Bytes}
	answer.Reply = d.Reply()
	return answer, err
})
