package client_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/fixtures"
)

func TestEachViewComesWithItsRevision(t *testing.T) {
	c, ctx := startService(t).openLobby(t), t.Context()
	send(t, c, domain.Join{Player: "bo"})
	if got, err := c.Lobby(ctx, lobby); err != nil || got.Revision != 4 || got.View.Settings.MaxPlayers != 16 {
		t.Errorf("lobby: %+v, %v", got, err)
	}
	if got, err := c.Countdown(ctx, lobby); err != nil || len(got.View.WaitingFor) != 2 {
		t.Errorf("countdown: %+v, %v", got, err)
	}
	if got, err := c.RosterFor(ctx, lobby, "ana"); err != nil || got.View.Players[1].Color != got.View.EnemyColor {
		t.Errorf("roster: %+v, %v", got, err)
	}
	if got, err := c.Notifications(ctx, lobby, "ana", 3); err != nil || len(got.View.Released) != 1 || got.View.Released[0].Player != "bo" {
		t.Errorf("notifications: %+v, %v", got, err)
	}
	if got, err := c.Analytics(ctx, lobby); err != nil || got.View.Counts["lobby.join"] != 2 {
		t.Errorf("analytics: %+v, %v", got, err)
	}
	if got, err := c.Info(ctx); err != nil || got.Version != "test" || !slices.Contains(got.Commands, "join") {
		t.Errorf("info: %+v, %v", got, err)
	}
}

func TestHistoryAndTheLogSpanPages(t *testing.T) {
	c := startService(t).openLobby(t)
	const total = 303
	for i := range total - 3 {
		send(t, c, domain.SetAttributes{Attributes: map[string]*string{"padding": new(fmt.Sprintf("%07000d", i))}})
	}
	for name, records := range map[string][]*domain.Record{
		"history": collect(t, c.History(t.Context(), lobby, 0)), "log": collect(t, c.Log(t.Context())),
	} {
		for i, record := range records {
			if len(records) != total || record.Revision != domain.Revision(i+1) {
				t.Fatalf("the %s has revision %d at place %d of %d", name, record.Revision, i+1, len(records))
			}
		}
	}
	if first := step(t, c.LogPages(t.Context())).next(); len(first.Records) >= total || first.Total != total {
		t.Errorf("the first page has %d of %d records", len(first.Records), first.Total)
	}
	wantRefusal(t, firstError(c.History(t.Context(), "nobody", 0)), domain.CodeLobbyNotFound)
}

func TestPlayersFindLobbies(t *testing.T) {
	c, ctx := startService(t).openLobby(t), t.Context()
	ctf := map[string]string{"mode": "ctf"}
	var joined []domain.LobbyID
	for i := range 6 {
		reply, err := c.QuickJoin(ctx, client.QuickJoin{
			Players: []domain.Join{{Player: domain.PlayerID(fmt.Sprint("p", i))}}, Attributes: ctf,
			Create: &domain.Create{Settings: map[string]any{"max_players": 2}, Attributes: ctf},
		})
		check(t, err)
		joined = append(joined, reply.Lobby)
	}
	var listed []domain.LobbyID
	for _, listing := range collect(t, c.List(ctx, client.Filter{Attributes: ctf, PageSize: 2})) {
		found, err := c.Find(ctx, strings.ToLower(listing.Code))
		check(t, err)
		listed = append(listed, found, listing.Lobby)
	}
	if slices.Sort(joined); !slices.Equal(joined, listed) {
		t.Errorf("the players joined %v, and found %v", joined, listed)
	}
	if got := collect(t, c.List(ctx, client.Filter{Player: "ana"})); len(got) != 1 || got[0].Lobby != lobby {
		t.Errorf("ana is in %+v", got)
	}
}

func TestACatalogLargerThanAMessageGoesThereAndBack(t *testing.T) {
	c := startService(t).client(t, client.Options{})
	var table strings.Builder
	table.WriteString("id,index,class\n")
	for i := range 3000 {
		fmt.Fprintf(&table, "hero%d,%d,/Game/%0500d\n", i, i, i)
	}
	large, _, err := catalog.ParseFile("large.csv", []byte(table.String()))
	check(t, err)
	check(t, c.LoadCatalog(t.Context(), "large", large))
	back, err := c.Catalog(t.Context(), "large", "")
	if check(t, err); back.Version() != large.Version() {
		t.Errorf("got the version %s, want %s", back.Version(), large.Version())
	}
}

func TestResolve(t *testing.T) {
	c := startService(t).client(t, client.Options{})
	query := client.Query{
		EquippedJSON: `{"equipped": [{"slot": "character", "catalog_index": 1}, {"slot": "skin", "catalog_index": 100}]}`,
		Bundles:      []string{"ui"}, Ability: "GA_Dash",
	}
	_, err := c.Resolve(t.Context(), query)
	wantRefusal(t, err, domain.CodeCatalogUnavailable)

	data, err := fixtures.Files.ReadFile("catalogs/arena.yaml")
	check(t, err)
	arena, _, err := catalog.ParseFile("arena.yaml", data)
	check(t, err)
	check(t, c.LoadCatalog(t.Context(), "", arena))
	got, err := c.Resolve(t.Context(), query)
	check(t, err)
	if got.Character.ID != "viper" || got.Items[0].ID != "gold_camo" || len(got.Assets) != 2 || got.Ability.Montage != "/Game/Animations/AM_Dash" {
		t.Errorf("got %+v", got)
	}
	_, err = c.Resolve(t.Context(), client.Query{EquippedJSON: `{"equipped`})
	wantRefusal(t, err, domain.CodeInvalidLoadout)
}
