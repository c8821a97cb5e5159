// Package lobby holds the commands about live lobbies: send, get, watch and list.
package lobby

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/client"
	"github.com/muster/muster/cmd/muster/internal/cli/connect"
	"github.com/muster/muster/cmd/muster/internal/cli/fields"
	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/plaintext"
	"github.com/muster/muster/internal/wire"
)

// Send is muster send.
type Send struct {
	connect.Flags
	Lobby  string      `arg:"" help:"The lobby's id."`
	Type   string      `arg:"" help:"The command, such as create, join or ready."`
	Fields fields.Args `arg:"" optional:"" name:"field ..." help:"A player, and then key=value pairs."`
}

// Help is the longer text of --help.
func (*Send) Help() string {
	var names []string
	for _, command := range domain.Commands() {
		names = append(names, domain.CommandType(command))
	}
	return `Each value is read as the type of its field. A dotted key nests, a list takes commas, and an object or a list may be JSON. Any command takes id, by, source and expect_revision.

  muster send eu-1 create settings.max_players=4 attributes.mode=ctf
  muster send eu-1 join ana name="Ana B" team=1
  muster send eu-1 ui_ready ana for=ana,bo

The commands: ` + strings.Join(names, ", ") + "."
}

// Run sends the command, and prints its events or its refusal.
func (c *Send) Run(ctx context.Context, std *term.Streams) error {
	body, err := commandJSON(c.Type, c.Fields)
	if err != nil {
		return err
	}
	lobbies, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	defer lobbies.Conn().Close()
	data, refusal := lobbies.SendJSON(ctx, domain.LobbyID(c.Lobby), body)
	if c.JSON || data == nil {
		return std.PrintReply(data, refusal)
	}
	var reply wire.CommandReply[[]jsontext.Value]
	if err := json.Unmarshal(data, &reply); err != nil {
		return fmt.Errorf("reading the reply: %w", err)
	}
	if errors.Is(refusal, client.ErrNoAnswer) && reply.ID != "" {
		refusal = fmt.Errorf("%w; it is safe to send it again with id=%s", refusal, reply.ID)
	}
	if refusal != nil {
		return std.ReportRefusal(false, refusal)
	}
	return printAccepted(std, reply)
}

// commandJSON builds a command from its arguments. The service explains a type or a field that it does not know.
func commandJSON(name string, args []string) ([]byte, error) {
	shapes := []reflect.Type{reflect.TypeFor[domain.Request]()}
	for _, command := range domain.Commands() {
		if domain.CommandType(command) == name {
			shapes = append(shapes, reflect.TypeOf(command))
		}
	}
	return fields.JSON(map[string]any{"type": name}, args, shapes...)
}

func printAccepted(std *term.Streams, reply wire.CommandReply[[]jsontext.Value]) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s at revision %d", term.PaletteFor(std.Out).Green("ok"), plaintext.Line(reply.Lobby), reply.Revision)
	switch {
	case reply.Duplicate:
		text.WriteString(" (the first reply to this id)")
	case len(reply.Events) == 0:
		text.WriteString(" (nothing changed)")
	}
	for _, event := range reply.Events {
		text.WriteString("\n  " + term.DescribeTyped(event))
	}
	_, err := fmt.Fprintln(std.Out, text.String())
	return err
}
