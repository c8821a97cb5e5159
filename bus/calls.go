package bus

import (
	"context"

	"github.com/muster/muster/bus/internal/engine"
	"github.com/muster/muster/bus/internal/reply"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/internal/strictjson"
)

type callHandler func(s *Service, ctx context.Context, r *request) ([]byte, error)

func callHandlers() map[string]callHandler {
	all := map[string]callHandler{
		protocol.CallInfo:           handle((*Service).info),
		protocol.CallCatalogLoad:    handle((*Service).loadCatalog),
		protocol.CallCatalogUpload:  handle((*Service).uploadCatalog),
		protocol.CallCatalogNames:   handle((*Service).catalogNames),
		protocol.CallCatalogList:    handle((*Service).listCatalog),
		protocol.CallCatalogResolve: handle((*Service).resolve),
		protocol.CallList:           handle((*Service).list),
		protocol.CallFind:           handle((*Service).find),
		protocol.CallQuickJoin:      (*Service).quickJoin,
		protocol.CallConnections:    handle((*Service).connections),
		protocol.CallHistory:        handle((*Service).history),
		protocol.CallLog:            (*Service).logPage,
		protocol.CallBackup:         (*Service).serveBackup,
		protocol.CallPartyHistory:   handle((*Service).partyHistory),
		protocol.CallFaults:         handle((*Service).faults),
		protocol.CallSearchWhy:      handle((*Service).whySearching),
		protocol.CallQueueList:      handle((*Service).listQueues),
		protocol.CallQueueGet:       handle((*Service).describeQueue),
		protocol.CallBeat:           handle((*Service).beat),
		protocol.CallRelay:          handle((*Service).relayForServer),
		protocol.CallTokenVerify:    (*Service).verifyTicket,
		protocol.CallTokenRevoke:    handle((*Service).revokeTokens),
		protocol.CallTokenRevoked:   handle((*Service).revokedAt),
		protocol.CallFeed:           (*Service).readFeed,
		protocol.CallPlayerLobbies:  handle((*Service).playerLobbies),
		protocol.CallErase:          handle((*Service).erase),
		protocol.CallErasures:       handle((*Service).countErasures),
	}
	for name := range socialCalls {
		all[name] = (*Service).callForServer
	}
	return all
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
		return nil, domain.Refuse(domain.CodeUnauthorized, "%s is not served over NATS", r.call.Name)
	}
	if !r.call.Large {
		if err := checkSize(r.Data); err != nil {
			return nil, err
		}
	}
	if strictjson.Deeper(r.Data, maxDepth) {
		return nil, domain.Refuse(domain.CodeTooLarge, "the request is nested too deeply: the limit is %d deep", maxDepth)
	}
	return s.calls[r.call.Name](s, ctx, r)
}

func (s *Service) info(context.Context, struct{}) (protocol.InfoReply, error) {
	info := protocol.InfoReply{Version: s.cfg.Version, Limits: domain.Limits(), Calls: protocol.CallNames()}
	info.Limits["waiting_commands"], info.Limits["catalog_bytes"] = engine.MaxCellTasks, catalog.MaxBytes
	info.Limits["history_page"], info.Limits["list_page"] = maxHistory, maxListed
	info.Limits["excluded_lobbies"] = maxExcluded
	for _, command := range domain.Commands() {
		info.Commands = append(info.Commands, domain.CommandType(command))
	}
	return info, nil
}
