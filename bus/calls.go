package bus

import (
	"context"

	"github.com/muster/muster/bus/internal/owner"
	"github.com/muster/muster/bus/internal/reply"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/internal/strictjson"
	"github.com/muster/muster/internal/wire"
)

type callHandler func(s *Service, ctx context.Context, r *request) ([]byte, error)

func callHandlers() map[string]callHandler {
	return map[string]callHandler{
		wire.CallInfo:           handle((*Service).info),
		wire.CallCatalogLoad:    handle((*Service).loadCatalog),
		wire.CallCatalogUpload:  handle((*Service).uploadCatalog),
		wire.CallCatalogNames:   handle((*Service).catalogNames),
		wire.CallCatalogList:    handle((*Service).listCatalog),
		wire.CallCatalogResolve: handle((*Service).resolve),
		wire.CallList:           handle((*Service).list),
		wire.CallFind:           (*Service).find,
		wire.CallQuickJoin:      (*Service).quickJoin,
		wire.CallConnections:    handle((*Service).connections),
		wire.CallHistory:        (*Service).history,
		wire.CallLog:            (*Service).logPage,
		wire.CallBackup:         (*Service).backupPage,
		wire.CallBeat:           (*Service).beat,
		wire.CallTokenVerify:    (*Service).verifyTicket,
		wire.CallTokenRevoke:    handle((*Service).revokeTokens),
		wire.CallTokenRevoked:   handle((*Service).revokedAt),
		wire.CallFeed:           (*Service).readFeed,
		wire.CallPlayerLobbies:  handle((*Service).playerLobbies),
		wire.CallErase:          handle((*Service).erase),
		wire.CallErasures:       handle((*Service).countErasures),
	}
}

// handle makes a handler of a function from a request's struct to a reply's.
func handle[Request, Reply any](answer func(*Service, context.Context, Request) (Reply, error)) callHandler {
	return func(s *Service, ctx context.Context, r *request) ([]byte, error) {
		req, err := decode[Request](r)
		if err != nil {
			return nil, err
		}
		body, err := answer(s, ctx, req)
		if err != nil {
			return nil, err
		}
		return reply.OK(body)
	}
}

func decode[Request any](r *request) (req Request, err error) {
	if err := strictjson.Unmarshal(r.Data, &req); err != nil {
		return req, reply.Invalid(err)
	}
	return req, nil
}

func (s *Service) call(ctx context.Context, r *request) ([]byte, error) {
	if r.call.NotOverNATS {
		return nil, reply.Refuse(domain.CodeUnauthorized, "%s is not served over NATS", r.call.Name)
	}
	if !r.call.Large {
		if err := checkSize(r.Data); err != nil {
			return nil, err
		}
	}
	if strictjson.Deeper(r.Data, maxDepth) {
		return nil, reply.Refuse(domain.CodeTooLarge, "the request is nested too deeply: the limit is %d deep", maxDepth)
	}
	return s.calls[r.call.Name](s, ctx, r)
}

func (s *Service) info(context.Context, struct{}) (wire.InfoReply, error) {
	info := wire.InfoReply{Version: s.cfg.Version, Limits: domain.Limits(), Calls: protocol.CallNames()}
	info.Limits["waiting_commands"], info.Limits["catalog_bytes"] = owner.MaxLobbyTasks, catalog.MaxBytes
	info.Limits["history_page"], info.Limits["list_page"] = maxHistory, maxListed
	info.Limits["excluded_lobbies"] = maxExcluded
	for _, command := range domain.Commands() {
		info.Commands = append(info.Commands, domain.CommandType(command))
	}
	return info, nil
}
