package rulings

import (
	"maps"
	"reflect"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/matchmaking"
	"github.com/muster/muster/domain/social"
	"github.com/muster/muster/internal/jsonview"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/projections"
)

// Sight has the rulings on the fields of all that a player is sent: those of the views, and these of the replies.
var Sight = withViews(jsonview.Rulings{
	reflect.TypeFor[protocol.CommandReply[domain.Events]](): {Shown: "ok lobby id revision duplicate error", Hidden: "events"},
	reflect.TypeFor[protocol.Error]():                       {Shown: "code message details"},
	reflect.TypeFor[protocol.ListReply]():                   {Shown: "lobbies cursor"},
	reflect.TypeFor[protocol.FindReply]():                   {Shown: "lobby"},
	reflect.TypeFor[protocol.PlayerSeatReply]():             {Shown: "lobby id revision duplicate"},
	reflect.TypeFor[protocol.TicketReply]():                 {Shown: "ticket expires_at"},
	replyOf(protocol.CallSearchWhy):                         {Shown: "waited estimate searching held_by"},
	reflect.TypeFor[matchmaking.Obstacle]():                 {Shown: "rule limit widens_at"},
	replyOf(protocol.CallQueueList):                         {Shown: "queues"},
	reflect.TypeFor[social.QueueListing]():                  {Shown: "mode searching median_wait p95_wait"},
	replyOf(protocol.CallCatalogList):                       {Whole: true},
	replyOf(protocol.CallCatalogResolve):                    {Whole: true},
})

func withViews(replies jsonview.Rulings) jsonview.Rulings {
	maps.Copy(replies, projections.Rulings)
	maps.Copy(replies, protocol.MeRulings)
	return replies
}

func replyOf(name string) reflect.Type {
	call, _ := protocol.FindCall(name) // A test fails for a ruling on no type.
	return reflect.TypeOf(call.Reply)
}
