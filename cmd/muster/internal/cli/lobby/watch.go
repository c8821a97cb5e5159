package lobby

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/muster/muster/client"
	"github.com/muster/muster/cmd/muster/internal/cli/connect"
	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/plaintext"
	"github.com/muster/muster/internal/wire"
	"github.com/muster/muster/projections"
)

// Watch is muster watch.
type Watch struct {
	connect.Flags
	Lobby  string   `arg:"" help:"The lobby's id."`
	Player string   `placeholder:"ID" help:"Also follow this viewer's notifications."`
	After  string   `placeholder:"REVISION" help:"Begin with the records and notifications after this revision; 0 for all."`
	Only   []string `enum:"${published},record,notification" default:"${published},record,notification" help:"The kinds of message to print."`
	Wait   bool     `help:"Wait for a lobby that does not exist yet."`
}

func (c *Watch) options() client.WatchOptions {
	options := client.WatchOptions{After: c.After, Wait: c.Wait}
	for _, kind := range slices.Sorted(slices.Values(c.Only)) {
		switch kind {
		case client.KindRecord:
			options.Records = true
		case client.KindNotification:
			options.Viewer = domain.PlayerID(c.Player)
		default:
			options.Views = append(options.Views, kind)
		}
	}
	return options
}

// Run prints each message until the lobby closes or ctx ends.
func (c *Watch) Run(ctx context.Context, std *term.Streams) error {
	if c.Player == "" && slices.Equal(c.Only, []string{client.KindNotification}) {
		return term.Usagef("notifications need --player")
	}
	lobbies, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	defer lobbies.Conn().Close()
	colours := term.PaletteFor(std.Out)
	for message, err := range lobbies.Watch(ctx, domain.LobbyID(c.Lobby), c.options()) {
		switch refusal, refused := errors.AsType[*domain.Refusal](err); {
		case ctx.Err() != nil:
			return nil
		case refused && refusal.Code == domain.CodeLobbyNotFound:
			return std.ReportRefusal(c.JSON, fmt.Errorf("%w; --wait waits for it", err))
		case err != nil:
			return std.ReportRefusal(c.JSON, err)
		case c.JSON:
			err = term.PrintJSON(std.Out, withKind(message))
		default:
			_, err = fmt.Fprintf(std.Out, "%4d  %s\n", message.Revision, describeMessage(message, colours))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// withKind is the message with one more field, since a view's own JSON does not say which view it is.
func withKind(message client.Message) []byte {
	line := jsonout.String([]byte(`{"kind":`), message.Kind)
	return append(append(line, ','), message.JSON[1:]...)
}

// describeMessage returns the text that follows the revision on a message's line. A record's events have a line each.
func describeMessage(message client.Message, colours term.Palette) string {
	label := fmt.Sprintf("%-12s  ", message.Kind)
	switch message.Kind {
	case client.KindRecord:
		return label + describeRecord(message.JSON, colours)
	case client.KindNotification:
		return colours.Yellow(label + term.DescribeTyped(message.JSON, "lobby", "revision"))
	case projections.ViewCountdown:
		return colours.Dim(label + summarizeView(message.JSON, summarizeCountdown))
	case projections.ViewRoster:
		return colours.Dim(label + summarizeView(message.JSON, summarizeRoster))
	}
	return colours.Dim(label + term.DescribePairs(term.MembersOf(term.MembersOf(message.JSON).Get("view")), "settings", "created_at", "expires_at"))
}

func describeRecord(record []byte, colours term.Palette) string {
	const indent = "\n                      "
	members := term.MembersOf(record)
	text := colours.Bold(term.DescribeTyped(members.Get("command"), "id"))
	if refusal := term.MembersOf(members.Get("error")); refusal != nil {
		text += indent + colours.Red("refused "+term.DescribeCell(refusal.Get("code"))+": "+term.DescribeCell(refusal.Get("message")))
	}
	for _, event := range term.ItemsOf(members.Get("events")) {
		text += indent + term.DescribeTyped(event)
	}
	return text
}

func summarizeView[View any](message []byte, summarize func(View) string) string {
	var reply wire.ViewReply[View]
	if json.Unmarshal(message, &reply) != nil {
		return plaintext.Line(string(message))
	}
	return plaintext.Line(summarize(reply.View))
}

func summarizeCountdown(view projections.Countdown) string {
	text := fmt.Sprintf("%s, round %d", view.Phase, view.Round)
	if view.Phase == domain.PhaseCountdown {
		text = fmt.Sprintf("round %d starts in %d s", view.Round, view.SpawnDelay)
	}
	if view.StartsAt != nil {
		text += ", counts down at " + view.StartsAt.Format(time.RFC3339)
	}
	var waits []string
	for _, wait := range view.WaitingFor {
		if wait.Player == "" {
			waits = append(waits, wait.Reason)
		} else {
			waits = append(waits, fmt.Sprintf("%s (%s)", wait.Player, wait.Reason))
		}
	}
	if len(waits) > 0 {
		text += ", waiting for " + strings.Join(waits, ", ")
	}
	return text
}

func summarizeRoster(view projections.Roster) string {
	byTeam := map[int][]string{}
	for _, player := range view.Players {
		byTeam[player.Team] = append(byTeam[player.Team], summarizePlayer(player))
	}
	var spectators, groups []string
	for _, spectator := range view.Spectators {
		spectators = append(spectators, string(spectator.ID))
	}
	add := func(name string, members []string) {
		if len(members) > 0 {
			groups = append(groups, name+": "+strings.Join(members, ", "))
		}
	}
	for _, team := range view.Teams {
		add(team.Name, byTeam[team.Index])
	}
	add("no team", byTeam[domain.NoTeam])
	add("spectators", spectators)
	if len(groups) == 0 {
		return "nobody"
	}
	return strings.Join(groups, " | ")
}

func summarizePlayer(player projections.Player) string {
	text := string(player.ID)
	if player.Character != nil {
		text += " as " + *player.Character
	}
	switch {
	case player.Bot:
		return text + " (bot)"
	case !player.Connected:
		return text + " (away)"
	case player.Ready:
		return text + " (ready)"
	}
	return text
}
