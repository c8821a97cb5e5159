package main

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/plaintext"
	"github.com/muster/muster/internal/wire"
	"github.com/muster/muster/projections"
)

type getCommand struct {
	clientFlags
	Lobby  string    `arg:"" help:"The lobby's id."`
	View   string    `arg:"" help:"lobby, countdown, roster, notifications or analytics."`
	Fields looseArgs `arg:"" optional:"" name:"option ..." help:"A player, or player=ID and after=REVISION."`
	Player string    `placeholder:"ID" help:"The member who is looking. The notifications view needs one."`
	After  uint64    `placeholder:"REVISION" help:"Leave out the notifications released up to this revision."`
}

func (c *getCommand) Run(ctx context.Context, term *terminal) error {
	args := slices.Clone(c.Fields)
	if c.Player != "" {
		args = append(args, "player="+c.Player)
	}
	if c.After != 0 {
		args = append(args, "after="+strconv.FormatUint(c.After, 10))
	}
	options, err := fieldsJSON(map[string]any{}, args, reflect.TypeFor[projections.Options]())
	if err != nil {
		return err
	}
	lobbies, err := c.connect(ctx)
	if err != nil {
		return err
	}
	defer lobbies.Conn().Close()
	data, refusal := lobbies.GetJSON(ctx, domain.LobbyID(c.Lobby), c.View, options)
	switch {
	case c.JSON:
		return printReply(term, data, refusal)
	case refusal != nil:
		return reportRefusal(term, false, refusal)
	}
	var reply wire.ViewReply[jsontext.Value]
	if err := json.Unmarshal(data, &reply); err != nil {
		return fmt.Errorf("reading the reply: %w", err)
	}
	title := plaintext.Line(fmt.Sprintf("%s: %s at revision %d", reply.Lobby, c.View, reply.Revision))
	_, err = fmt.Fprintf(term.out, "%s\n%s", paletteFor(term.out).bold(title), describeObject(reply.View))
	return err
}
