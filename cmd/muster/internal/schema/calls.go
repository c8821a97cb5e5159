package schema

import (
	"errors"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/internal/wire"
	"github.com/muster/muster/projections"
)

// call is a request that is not about one lobby.
type call struct {
	name       string
	summary    string
	in, out    any // A nil out stands for a command's reply.
	onlyOnNATS bool
}

var calls = []call{
	{name: wire.CallInfo, summary: "The service's version, limits, commands and calls",
		in: struct{}{}, out: wire.InfoReply{}},
	{name: wire.CallCatalogLoad, summary: "Store a catalog as the newest version of its name",
		in: wire.CatalogLoadRequest{}, out: wire.CatalogLoadReply{}},
	{name: wire.CallCatalogUpload, summary: "Send one part of a catalog that is too large for a message",
		in: wire.CatalogUploadRequest{}, out: struct{}{}},
	{name: wire.CallCatalogList, summary: "A catalog's characters and items",
		in: wire.CatalogListRequest{}, out: wire.CatalogListReply[catalog.Character, catalog.Item]{}},
	{name: wire.CallCatalogResolve, summary: "The character, items and assets that an id or a loadout stands for",
		in: wire.CatalogResolveRequest{}, out: wire.CatalogResolveReply[catalog.Character, catalog.Item, catalog.Ability]{}},
	{name: wire.CallList, summary: "Live lobbies, in order of id",
		in: wire.ListRequest[domain.PlayerID]{}, out: wire.ListReply[projections.Listing]{}},
	{name: wire.CallFind, summary: "The live lobby that has a join code",
		in: wire.FindRequest{}, out: wire.FindReply{}},
	{name: wire.CallQuickJoin, summary: "Seat a party in the fullest lobby that suits, or in a new one",
		in: wire.QuickJoinRequest[domain.Join, domain.Create]{}},
	{name: wire.CallHistory, summary: "A lobby's records after a revision",
		in: wire.HistoryRequest{}, out: wire.HistoryReply[domain.Record]{}},
	{name: wire.CallLog, summary: "The records of every lobby, a page at a time",
		in: wire.PageRequest{}, out: wire.LogReply[domain.Record]{}},
	{name: wire.CallBackup, summary: "A backup, a page at a time. The reply subject must be under _INBOX_admin",
		in: wire.PageRequest{}, out: wire.BackupReply{}, onlyOnNATS: true},
}

// HTTPCalls returns the names of the calls that are served over HTTP.
func HTTPCalls() []string {
	var names []string
	for _, c := range calls {
		if !c.onlyOnNATS {
			names = append(names, c.name)
		}
	}
	return names
}

func (c call) request() string { return title(c.name) + "Request" }

func (c call) reply() string {
	if c.out == nil {
		return "CommandReply"
	}
	return title(c.name) + "Reply"
}

// generate returns the schema of every message.
func generate() (definitions, error) {
	defs := definitions{}
	reader, writer := newReader(defs), newWriter(defs)
	defineCommands(reader)
	defineReplies(writer)
	for _, c := range calls {
		reader.define(c.request(), reader.describe(c.in))
		if c.out != nil {
			writer.define(c.reply(), writer.accepted(c.out))
		}
	}
	if err := errors.Join(reader.err, writer.err); err != nil {
		return nil, fmt.Errorf("generating the schema: %w", err)
	}
	// This raw JSON is a catalog, where all other is a loadout.
	defs["CatalogLoadRequest"].Properties["catalog"] = &jsonschema.Schema{
		Description: "The catalog's document: its characters and items, or one list of both.",
		Types:       []string{"object", "array", "null"},
	}
	return defs, nil
}
