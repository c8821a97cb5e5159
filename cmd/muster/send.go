package main

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/client"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/plaintext"
	"github.com/muster/muster/internal/wire"
)

type sendCommand struct {
	clientFlags
	Lobby  string    `arg:"" help:"The lobby's id."`
	Type   string    `arg:"" help:"The command, such as create, join or ready."`
	Fields looseArgs `arg:"" optional:"" name:"field ..." help:"A player, and then key=value pairs."`
}

func (*sendCommand) Help() string {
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

func (c *sendCommand) Run(ctx context.Context, term *terminal) error {
	body, err := commandJSON(c.Type, c.Fields)
	if err != nil {
		return err
	}
	lobbies, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer lobbies.Conn().Close()
	data, refusal := lobbies.SendJSON(ctx, domain.LobbyID(c.Lobby), body)
	if c.JSON || data == nil {
		return printReply(term, data, refusal)
	}
	var reply wire.CommandReply[[]jsontext.Value]
	if err := json.Unmarshal(data, &reply); err != nil {
		return fmt.Errorf("reading the reply: %w", err)
	}
	if errors.Is(refusal, client.ErrNoAnswer) && reply.ID != "" {
		refusal = fmt.Errorf("%w; it is safe to send it again with id=%s", refusal, reply.ID)
	}
	if refusal != nil {
		return reportRefusal(term, false, refusal)
	}
	return printAccepted(term, reply)
}

// commandJSON builds a command from its arguments. The service explains a type or a field that it does not know.
func commandJSON(name string, args []string) ([]byte, error) {
	shapes := []reflect.Type{reflect.TypeFor[domain.Request]()}
	for _, command := range domain.Commands() {
		if domain.CommandType(command) == name {
			shapes = append(shapes, reflect.TypeOf(command))
		}
	}
	return fieldsJSON(map[string]any{"type": name}, args, shapes...)
}

func printAccepted(term *terminal, reply wire.CommandReply[[]jsontext.Value]) error {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s at revision %d", paletteFor(term.out).green("ok"), plaintext.Line(reply.Lobby), reply.Revision)
	switch {
	case reply.Duplicate:
		text.WriteString(" (the first reply to this id)")
	case len(reply.Events) == 0:
		text.WriteString(" (nothing changed)")
	}
	for _, event := range reply.Events {
		text.WriteString("\n  " + describeTyped(event))
	}
	_, err := fmt.Fprintln(term.out, text.String())
	return err
}
