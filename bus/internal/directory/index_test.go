package directory

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/projections"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func someAttributes(r *rand.Rand) map[string]string {
	attributes := map[string]string{}
	for _, key := range []string{protocol.ModeAttribute, "region", ""} {
		if r.IntN(4) == 0 {
			attributes[key] = pick(r, "a", "b", "")
		}
	}
	return attributes
}

// model is a lobby with the one human whom the test tracks.
type model struct {
	Lobby
	player, kicked  domain.PlayerID
	seated, dropped bool
	connection      string
}

func (m model) hasAttributes(wanted map[string]string) bool {
	for key, value := range wanted {
		if given, has := m.Listing.Attributes[key]; !has || given != value {
			return false
		}
	}
	return m.Listing.Phase != domain.PhaseClosed
}

func (m model) present() int {
	if m.seated && m.dropped {
		return m.Listing.MaxPlayers - m.Listing.FreeSeats - 1
	}
	return m.Listing.MaxPlayers - m.Listing.FreeSeats
}

func listByScan(all []model, q Query) (ids []domain.LobbyID) {
	for _, m := range all {
		l := m.Listing
		mode, hasMode := l.Attributes[protocol.ModeAttribute]
		if m.hasAttributes(q.Attributes) && l.Lobby > q.After.Lobby && l.FreeSeats >= q.FreeSeats && cmp.Or(q.Phase, l.Phase) == l.Phase &&
			cmp.Or(q.Lobby, l.Lobby) == l.Lobby && (q.Modes == nil || hasMode && slices.Contains(q.Modes, mode)) &&
			(q.Player == "" && l.Visibility == "public" || q.Player == m.player) {
			ids = append(ids, l.Lobby)
		}
	}
	return ids
}

func fitByScan(all []model, q Query) []domain.LobbyID {
	var best []domain.LobbyID
	bestScore := -1.0
	for _, m := range all {
		l := m.Listing
		_, hasMode := l.Attributes[protocol.ModeAttribute]
		_, wantsMode := q.Attributes[protocol.ModeAttribute]
		if !m.hasAttributes(q.Attributes) || l.Visibility != "public" || hasMode && !wantsMode {
			continue
		}
		if m.seated && m.player == q.Players[0] {
			return []domain.LobbyID{l.Lobby}
		}
		score := float64(m.present())/float64(l.MaxPlayers) + float64(m.present())/1000
		if l.Joinable {
			score += 10
		}
		if (l.Joinable || m.AdmitsLate && q.InProgress) && l.LargestParty >= q.Party && l.Lobby != q.Except[0] && m.kicked != q.Players[0] &&
			(m.present() > 0 || !m.seated) && score > bestScore {
			best, bestScore = []domain.LobbyID{l.Lobby}, score
		}
	}
	return best
}

// change gives a lobby a new listing, and its one human's seat to somebody else.
func (m *model) change(r *rand.Rand) {
	l := projections.Listing{
		Lobby: m.Listing.Lobby, Phase: pick(r, domain.PhaseOpen, domain.PhaseOpen, domain.PhaseStarted, domain.PhaseClosed),
		Visibility: pick(r, "public", "public", "private"), MaxPlayers: pick(r, 4, 8), FreeSeats: r.IntN(4),
		LargestParty: r.IntN(3), Attributes: someAttributes(r),
	}
	l.Joinable, m.AdmitsLate = l.Phase == domain.PhaseOpen && r.IntN(4) == 0, l.Phase == domain.PhaseStarted && r.IntN(2) == 0
	left := domain.PlayerLeft{Player: m.player}
	if m.kicked == "" && r.IntN(2) == 0 {
		left.Reason, m.kicked = "kicked", m.player
	}
	m.Listing, m.player, m.seated, m.dropped = l, somePlayer(r), r.IntN(4) > 0, r.IntN(3) == 0
	m.connection = pick(r, "s/a/1", "s/a/2", "s/b/1", "t")
	joined := domain.PlayerJoined{Player: m.player, Role: domain.RoleSpectator, Connected: true, Connection: domain.ConnectionID(m.connection)}
	if m.seated {
		joined.Role = domain.RolePlayer
	}
	m.Members.Apply([]domain.Event{left, joined})
	if m.dropped {
		m.Members.Apply([]domain.Event{domain.PlayerDisconnected{Player: m.player}})
	}
}

func somePlayer(r *rand.Rand) domain.PlayerID { return domain.PlayerID(fmt.Sprint("p", r.IntN(20))) }

func TestTheIndexAnswersAsAScanWould(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	x, all := New(), make([]model, 60)
	for i := range all {
		all[i].Listing = projections.Listing{Lobby: domain.LobbyID(fmt.Sprint("l", 10+i)), Phase: domain.PhaseClosed}
	}
	someID := func() domain.LobbyID { return pick(r, all...).Listing.Lobby }
	answered := 0
	for range 5000 {
		m := &all[r.IntN(len(all))]
		m.change(r)
		x.Put(m.Lobby)

		q := Query{
			Attributes: someAttributes(r), Party: 1 + r.IntN(2), Players: []domain.PlayerID{somePlayer(r)},
			Except: []domain.LobbyID{someID()}, InProgress: r.IntN(2) == 0, Limit: 1,
		}
		want := fitByScan(all, q)
		if r.IntN(2) == 0 {
			q = Query{
				Attributes: q.Attributes, Phase: pick(r, "", domain.PhaseOpen), FreeSeats: r.IntN(3), Lobby: pick(r, "", "", "", someID()),
				Player: pick(r, "", "", somePlayer(r)), Modes: pick(r, nil, nil, []string{"a", ""}), After: Place{Lobby: pick(r, "", someID())}, Limit: 1 + r.IntN(8),
			}
			want = listByScan(all, q)
		}
		found := x.Find(q)
		var got []domain.LobbyID
		for _, l := range found.Lobbies {
			got = append(got, l.Lobby)
		}
		for _, offer := range found.Offers {
			got = append(got, offer.Lobby)
		}
		if !slices.Equal(got, want[:min(len(want), q.Limit)]) || found.More != (len(want) > q.Limit) {
			t.Fatalf("%+v: got %v, more %v; a scan gives %v", q, got, found.More, want)
		}
		answered += len(got)
		checkConnections(t, x, all)
		checkCrowd(t, x, Query{Attributes: q.Attributes, Party: 1, Players: []domain.PlayerID{somePlayer(r), "new", "newer"}, Crowd: 3})
	}
	for _, m := range all {
		x.Remove(m.Listing.Lobby)
	}
	if left := x.Len() + len(x.terms) + x.members.Len() + x.connections.Len(); answered == 0 || left != 0 {
		t.Errorf("after %d answers, the emptied index holds %d things", answered, left)
	}
}

// checkCrowd compares a crowd's answer with those that its first player gets alone, as one lobby after another fills.
func checkCrowd(t *testing.T, x *Index, q Query) {
	t.Helper()
	found, alone := x.Find(q), Query{Attributes: q.Attributes, Party: 1, Players: q.Players[:1]}
	if len(found.Apart) > 0 {
		if alone.Players = q.Players[1:2]; !slices.Equal(found.Apart, q.Players[:1]) {
			t.Fatalf("of %v, %v are set apart", q.Players, found.Apart)
		}
	}
	var want []Offer
	for range q.Players {
		for _, next := range x.Find(alone).Offers {
			want, alone.Except = append(want, next), append(alone.Except, next.Lobby)
		}
	}
	if !slices.Equal(found.Offers, want) {
		t.Fatalf("%+v: got %v, want %v", q, found.Offers, want)
	}
}

func checkConnections(t *testing.T, x *Index, all []model) {
	t.Helper()
	want := 0
	for _, m := range all {
		if m.hasAttributes(nil) && !m.dropped && m.connection == "s/b/1" {
			want++
		}
	}
	got := x.Find(Query{Connections: &protocol.ConnectionsRequest{Prefix: "s/", Except: []string{"s/a/"}}, Limit: len(all)}).Connections
	if len(got) != want || slices.ContainsFunc(got, func(c protocol.Connection) bool { return c.Connection != "s/b/1" }) {
		t.Fatalf("got the connections %v; want %d of s/b/1", got, want)
	}
}

func TestAChangeDoesNotWaitForAQueryAndTheNextQuerySeesIt(t *testing.T) {
	x := New()
	open := func(id domain.LobbyID) Lobby {
		return Lobby{Listing: projections.Listing{Lobby: id, Phase: domain.PhaseOpen, Visibility: "public"}}
	}
	x.Put(open("old"))
	endQuery := x.read()
	x.Put(open("new"))
	x.Remove("old")
	endQuery()
	if found := x.Find(Query{Limit: 9}).Lobbies; len(found) != 1 || found[0].Lobby != "new" {
		t.Errorf("found %v", found)
	}
}
