// Package protocol lists Muster's calls and views. The roles' permissions, the HTTP routes, the schema, the info
// call, publishing and the client's watch all read these lists.
package protocol

import (
	"slices"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/internal/strictjson"
	"github.com/muster/muster/internal/wire"
	"github.com/muster/muster/projections"
)

// The names of the roles, from the fewest rights to the most. Package access gives them their permissions.
const (
	Observer = "observer"
	Game     = "game"
	Admin    = "admin"
)

// Call describes a request that is neither a command nor the read of a view.
type Call struct {
	Name        string
	Description string
	// Role is the least role that may make the call.
	Role string
	// Request and Reply are zero values of the bodies' types. A nil Reply stands for a command's reply.
	Request, Reply any
	// NotOverNATS and NotOverHTTP each close one way in. The service has a handler for every call over NATS.
	NotOverNATS, NotOverHTTP bool
	// Large lets the request exceed the size limit of a command.
	Large bool
	// Slow makes a client wait longer for the reply before it sends the request again.
	Slow bool
	// Wait is the longest that the service may hold the call until it has something to say.
	Wait time.Duration
}

// Calls lists every call. Callers must not change it.
var Calls = []Call{
	{
		Name: wire.CallInfo, Role: Observer,
		Description: "The service's version, limits, commands and calls",
		Request:     struct{}{}, Reply: wire.InfoReply{},
	},
	{
		Name: wire.CallCatalogLoad, Role: Admin, Large: true, Slow: true,
		Description: "Store a catalog as the newest version of its name",
		Request:     wire.CatalogLoadRequest{}, Reply: wire.CatalogLoadReply{},
	},
	{
		Name: wire.CallCatalogUpload, Role: Admin, Large: true, Slow: true,
		Description: "Send one part of a catalog that is too large for a message",
		Request:     wire.CatalogUploadRequest{}, Reply: struct{}{},
	},
	{
		Name: wire.CallCatalogNames, Role: Observer,
		Description: "The name and newest version of each catalog",
		Request:     struct{}{}, Reply: wire.CatalogNamesReply{},
	},
	{
		Name: wire.CallCatalogList, Role: Observer,
		Description: "A catalog's characters and items",
		Request:     wire.CatalogListRequest{}, Reply: wire.CatalogListReply[catalog.Character, catalog.Item]{},
	},
	{
		Name: wire.CallCatalogResolve, Role: Observer,
		Description: "The character, items and assets that an id or a loadout stands for",
		Request:     wire.CatalogResolveRequest{}, Reply: wire.CatalogResolveReply[catalog.Character, catalog.Item, catalog.Ability]{},
	},
	{
		Name: wire.CallList, Role: Observer,
		Description: "Live lobbies, in order of id",
		Request:     wire.ListRequest[domain.PlayerID]{}, Reply: wire.ListReply[projections.Listing]{},
	},
	{
		Name: wire.CallFind, Role: Observer,
		Description: "The live lobby that has a join code",
		Request:     wire.FindRequest{}, Reply: wire.FindReply{},
	},
	{
		Name: wire.CallQuickJoin, Role: Game,
		Description: "Seat a party in the fullest lobby that suits, or in a new one",
		Request:     wire.QuickJoinRequest[domain.Join, domain.Create]{},
	},
	{
		Name: wire.CallConnections, Role: Game,
		Description: "Connected members, by how the name of their connection begins",
		Request:     wire.ConnectionsRequest{}, Reply: wire.ConnectionsReply{},
	},
	{
		Name: wire.CallHistory, Role: Observer,
		Description: "A lobby's records after a revision",
		Request:     wire.HistoryRequest{}, Reply: wire.HistoryReply[domain.Record]{},
	},
	{
		Name: wire.CallLog, Role: Observer, Slow: true,
		Description: "The records of every lobby, a page at a time",
		Request:     wire.PageRequest{}, Reply: wire.LogReply[domain.Record]{},
	},
	{
		Name: wire.CallFeed, Role: Observer, Slow: true, Wait: wire.LongestFeedWait,
		Description: "The records of every lobby after a cursor, with none missed",
		Request:     wire.FeedRequest[domain.Duration]{}, Reply: wire.FeedReply[domain.Record]{},
	},
	{
		Name: wire.CallPlayerLobbies, Role: Observer, Slow: true,
		Description: "The lobbies that a player has been in, newest first",
		Request:     wire.PlayerLobbiesRequest[domain.PlayerID]{}, Reply: wire.PlayerLobbiesReply{},
	},
	{
		Name: wire.CallErase, Role: Admin, Slow: true,
		Description: "Put a stand-in in a player's place in every read",
		Request:     wire.EraseRequest[domain.PlayerID]{}, Reply: wire.EraseReply{},
	},
	{
		Name: wire.CallErasures, Role: Observer,
		Description: "A number that grows with each erasure, for a reader that keeps records",
		Request:     struct{}{}, Reply: wire.ErasuresReply{},
	},
	{
		Name: wire.CallBeat, Role: Game,
		Description: "Say that a lobby's game server is alive",
		Request:     wire.BeatRequest{}, Reply: struct{}{},
	},
	{
		Name: wire.CallTokenIssue, Role: Game, NotOverNATS: true,
		Description: "A token with which a player opens a socket",
		Request:     wire.TokenIssueRequest[domain.PlayerID, domain.Duration]{}, Reply: wire.TokenIssueReply{},
	},
	{
		Name: wire.CallTokenVerify, Role: Game,
		Description: "The player and lobby that a ticket for a game server stands for",
		Request:     wire.TokenVerifyRequest{}, Reply: wire.TokenVerifyReply{},
	},
	{
		Name: wire.CallTokenRevoke, Role: Game,
		Description: "Close a player's sockets, and refuse the tokens that they have so far",
		Request:     wire.RevocationRequest[domain.PlayerID]{}, Reply: wire.RevocationReply{},
	},
	{
		Name: wire.CallTokenRevoked, Role: Game,
		Description: "When a player's tokens were last revoked",
		Request:     wire.RevocationRequest[domain.PlayerID]{}, Reply: wire.RevocationReply{},
	},
	{
		Name: wire.CallBackup, Role: Admin, NotOverHTTP: true, Slow: true,
		Description: "A backup, a page at a time. The reply subject must be under _INBOX_admin",
		Request:     wire.PageRequest{}, Reply: wire.BackupReply{},
	},
}

// CallNames returns the name of every call, sorted.
func CallNames() []string {
	names := make([]string, len(Calls))
	for i, call := range Calls {
		names[i] = call.Name
	}
	slices.Sort(names)
	return names
}

// FindCall returns the call of that name, or an invalid_command refusal that suggests a spelling.
func FindCall(name string) (Call, error) {
	for _, call := range Calls {
		if call.Name == name {
			return call, nil
		}
	}
	message := "there is no call " + strictjson.Quote(name) + strictjson.Suggest(name, CallNames())
	return Call{}, &domain.Refusal{Code: domain.CodeInvalidCommand, Message: message}
}
