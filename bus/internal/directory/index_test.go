package directory

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func someAttributes(r *rand.Rand) map[string]string {
	attributes := map[string]string{}
	for _, key := range []string{"mode", "region", ""} {
		if r.IntN(3) == 0 {
			attributes[key] = pick(r, "a", "b", "")
		}
	}
	return attributes
}

// scan answers a query by looking at every lobby.
func scan(all map[domain.LobbyID]projections.Listing, members map[domain.LobbyID]domain.PlayerID, q Query) (ids []domain.LobbyID) {
	found := slices.DeleteFunc(slices.Collect(maps.Values(all)), func(l projections.Listing) bool {
		for key, wanted := range q.Attributes {
			if value, has := l.Attributes[key]; !has || value != wanted {
				return true
			}
		}
		return l.Phase == domain.PhaseClosed || l.Lobby <= q.After || l.FreeSeats < q.FreeSeats || q.Phase != "" && l.Phase != q.Phase ||
			q.Player == "" && l.Visibility != "public" || q.Player != "" && members[l.Lobby] != q.Player ||
			q.Party > 0 && (!l.Joinable || l.LargestParty < q.Party || slices.Contains(q.Except, l.Lobby))
	})
	slices.SortFunc(found, func(a, b projections.Listing) int {
		if q.Party == 0 {
			return cmp.Compare(a.Lobby, b.Lobby)
		}
		ofA, ofB := a.MaxPlayers-a.FreeSeats, b.MaxPlayers-b.FreeSeats
		shareA, shareB := float64(ofA)/float64(a.MaxPlayers), float64(ofB)/float64(b.MaxPlayers)
		return cmp.Or(cmp.Compare(shareB, shareA), cmp.Compare(ofB, ofA), cmp.Compare(a.Lobby, b.Lobby))
	})
	for _, l := range found {
		ids = append(ids, l.Lobby)
	}
	return ids
}

func TestTheIndexAnswersAsAScanWould(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	x, all, members := New(), map[domain.LobbyID]projections.Listing{}, map[domain.LobbyID]domain.PlayerID{}
	someID := func() domain.LobbyID { return domain.LobbyID(fmt.Sprint("l", r.IntN(60))) }
	answered := 0
	for range 5000 {
		l := projections.Listing{
			Lobby: someID(), Phase: pick(r, domain.PhaseOpen, domain.PhaseOpen, domain.PhaseStarted, domain.PhaseClosed),
			Visibility: pick(r, "public", "public", "private"), MaxPlayers: pick(r, 4, 8), FreeSeats: r.IntN(5),
			LargestParty: r.IntN(3), Joinable: r.IntN(4) > 0, Attributes: someAttributes(r),
		}
		player := pick[domain.PlayerID](r, "ana", "bo")
		if r.IntN(2) == 0 {
			x.Replace(l, []domain.PlayerID{player})
		} else {
			x.Update(l, []domain.Event{domain.PlayerLeft{Player: members[l.Lobby]}, domain.PlayerJoined{Player: player}})
		}
		all[l.Lobby], members[l.Lobby] = l, player

		q := Query{Attributes: someAttributes(r), Party: 1 + r.IntN(2), Except: []domain.LobbyID{someID()}, Limit: 1}
		if r.IntN(3) > 0 {
			q = Query{
				Attributes: q.Attributes, Phase: pick(r, "", domain.PhaseOpen), FreeSeats: r.IntN(3),
				Player: pick[domain.PlayerID](r, "", "", "ana"), After: pick(r, "", someID()), Limit: 1 + r.IntN(8),
			}
		}
		want := scan(all, members, q)
		found, more := x.Find(q)
		var got []domain.LobbyID
		for _, l := range found {
			got = append(got, l.Lobby)
		}
		if !slices.Equal(got, want[:min(len(want), q.Limit)]) || more != (q.Party == 0 && len(want) > q.Limit) {
			t.Fatalf("%+v: got %v, more %v; a scan gives %v", q, got, more, want)
		}
		answered += len(got)
	}
	for id := range all {
		x.Remove(id)
	}
	if answered == 0 || x.Len()+len(x.terms)+x.members.Len() != 0 {
		t.Errorf("after %d answers, the emptied index holds %d lobbies, %d terms and %d members", answered, x.Len(), len(x.terms), x.members.Len())
	}
}
