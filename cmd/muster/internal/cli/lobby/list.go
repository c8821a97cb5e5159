package lobby

import (
	"context"
	"fmt"
	"strconv"

	"github.com/muster/muster/client"
	"github.com/muster/muster/cmd/muster/internal/cli/connect"
	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/plaintext"
	"github.com/muster/muster/projections"
)

// List is muster list.
type List struct {
	connect.Flags
	Phase     string            `help:"Only lobbies in this phase: open, countdown or started."`
	FreeSeats int               `placeholder:"N" help:"Only lobbies with at least this many free seats."`
	Attribute map[string]string `placeholder:"KEY=VALUE" mapsep:"none" aliases:"attributes" help:"Only lobbies with this attribute. May be repeated."`
	Player    string            `placeholder:"ID" help:"Only the lobbies that this player is in, private ones too."`
	Limit     int               `placeholder:"N" help:"Stop after this many."`
	Code      string            `help:"Print the id of the lobby that has this join code."`
}

// Run prints the lobbies that pass the filters.
func (c *List) Run(ctx context.Context, std *term.Streams) error {
	switch filtered := c.Phase != "" || c.FreeSeats != 0 || len(c.Attribute) > 0 || c.Player != ""; {
	case c.Limit < 0 || c.FreeSeats < 0:
		return term.Usagef("--limit and --free-seats cannot be negative")
	case c.Code != "" && filtered:
		return term.Usagef("--code finds one lobby, and takes no filter")
	}
	lobbies, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	defer lobbies.Conn().Close()
	if c.Code != "" {
		return std.ReportRefusal(c.JSON, c.find(ctx, lobbies, std))
	}
	return std.ReportRefusal(c.JSON, c.list(ctx, lobbies, std))
}

func (c *List) find(ctx context.Context, lobbies *client.Client, std *term.Streams) error {
	lobby, err := lobbies.Find(ctx, c.Code)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return term.PrintValue(std.Out, struct {
			OK    bool           `json:"ok"`
			Lobby domain.LobbyID `json:"lobby"`
		}{true, lobby})
	}
	_, err = fmt.Fprintln(std.Out, plaintext.Line(lobby))
	return err
}

func (c *List) list(ctx context.Context, lobbies *client.Client, std *term.Streams) error {
	var found []projections.Listing
	filter := client.Filter{Phase: domain.Phase(c.Phase), FreeSeats: c.FreeSeats, Attributes: c.Attribute, Player: domain.PlayerID(c.Player)}
	for listing, err := range lobbies.List(ctx, filter) {
		if err != nil {
			return err
		}
		found = append(found, listing)
		if len(found) == c.Limit {
			break
		}
	}
	if c.JSON {
		return term.PrintValue(std.Out, struct {
			OK      bool                  `json:"ok"`
			Lobbies []projections.Listing `json:"lobbies"`
		}{true, found})
	}
	_, err := fmt.Fprint(std.Out, describeListings(found))
	return err
}

func describeListings(listings []projections.Listing) string {
	if len(listings) == 0 {
		return "no lobbies\n"
	}
	rows := [][]string{{"LOBBY", "CODE", "PHASE", "PLAYERS", "FREE", "ACCESS", "MAP", "ATTRIBUTES"}}
	for _, l := range listings {
		access := l.Visibility
		if l.HasPassword {
			access += ", password"
		}
		rows = append(rows, []string{
			plaintext.Line(l.Lobby), plaintext.Line(l.Code), plaintext.Line(l.Phase), fmt.Sprintf("%d/%d", l.Players, l.MaxPlayers),
			strconv.Itoa(l.FreeSeats), plaintext.Line(access), term.DescribeCell(jsonout.Value(nil, l.Map)), term.DescribeCell(jsonout.Value(nil, l.Attributes)),
		})
	}
	return term.Align(rows)
}
