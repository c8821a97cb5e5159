package gateway

import (
	"errors"
	"strconv"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/internal/strictjson"
	"github.com/muster/muster/internal/wire"
	"github.com/muster/muster/projections"
)

var (
	commandBytes = domain.Limits()["command_bytes"]
	messageBytes = domain.Limits()["message_bytes"]
)

func (x *exchange) lobby() domain.LobbyID { return domain.LobbyID(x.r.PathValue("lobby")) }

func (g *Gateway) command(x *exchange) error {
	if err := x.lobby().Check(); err != nil {
		return err
	}
	if !x.role.CanPublish(string(g.cfg.Namespace), g.cfg.Namespace.Command(string(x.lobby()))) {
		return forbid("the %s role may not send commands", x.role)
	}
	if err := g.commands.acquire(x.lobby()); err != nil {
		return err
	}
	defer g.commands.release(x.lobby())
	body, err := readBody(x.w, x.r, commandBytes)
	if err != nil {
		return err
	}
	return x.relay(x.backend.Client.SendJSON(x.r.Context(), x.lobby(), body))
}

// query returns the two parameters that views and streams take.
func (x *exchange) query() (player domain.PlayerID, after string, err error) {
	values, err := x.parameters()
	return domain.PlayerID(values.Get("player")), values.Get("after"), err
}

// list is lobbies.list with its request in the query.
func list(x *exchange) error {
	call, err := protocol.FindCall(wire.CallList)
	if err != nil {
		return err
	}
	body, err := callBody(x, call)
	if err != nil {
		return err
	}
	return x.relay(x.backend.Client.CallJSON(x.r.Context(), call.Name, body))
}

func view(x *exchange) error {
	player, after, err := x.query()
	if err != nil {
		return err
	}
	options := projections.Options{Player: player}
	if after != "" {
		revision, err := strconv.ParseUint(after, 10, 64)
		if err != nil {
			return refuse(domain.CodeInvalidCommand, `the parameter "after" must be a revision, not %s`, strictjson.Quote(after))
		}
		options.After = domain.Revision(revision)
	}
	return x.relay(x.backend.Client.GetJSON(x.r.Context(), x.lobby(), x.r.PathValue("view"), jsonout.Value(nil, options)))
}

func (g *Gateway) call(x *exchange) error {
	call, err := protocol.FindCall(x.r.PathValue("call"))
	if err != nil {
		return err
	}
	if call.NotOverHTTP {
		return forbid("%s is not served over HTTP: use muster backup", call.Name)
	}
	if !x.role.MayCall(call) {
		return forbid("the %s role may not call %s", x.role, call.Name)
	}
	limit := messageBytes
	if call.Name == wire.CallCatalogLoad {
		limit = catalog.MaxBytes
	}
	body, err := readBody(x.w, x.r, limit)
	switch {
	case err != nil:
		return err
	case len(body) > messageBytes:
		return loadLargeCatalog(x, body)
	}
	return x.relay(x.backend.Client.CallJSON(x.r.Context(), call.Name, body))
}

// loadLargeCatalog spares the caller from cutting a catalog into parts that fit NATS messages.
func loadLargeCatalog(x *exchange, body []byte) error {
	var req wire.CatalogLoadRequest
	if err := strictjson.Unmarshal(body, &req); err != nil {
		return refuse(domain.CodeInvalidCommand, "%v", err)
	}
	loaded, warnings, err := catalog.Parse(req.Catalog)
	if fault, ok := errors.AsType[*catalog.Error](err); ok {
		return refuse(domain.Code(fault.Code), "%s", fault.Message)
	} else if err != nil {
		return err
	}
	changes, err := x.backend.Client.LoadCatalogWithWarnings(x.r.Context(), req.Name, loaded)
	if err != nil {
		return err
	}
	reply := wire.CatalogLoadReply{Version: loaded.Version(), Warnings: append(warnings, changes...)}
	return x.send(struct {
		wire.Status
		wire.CatalogLoadReply
	}{okReply, reply})
}
