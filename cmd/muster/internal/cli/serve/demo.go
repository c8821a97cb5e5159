package serve

import (
	"context"
	"fmt"
	"time"

	"github.com/muster/muster/client"
	"github.com/muster/muster/cmd/muster/internal/demo"
)

const demoRounds = 20

// demoFlags is the feature that keeps sample lobbies playing.
type demoFlags struct {
	On bool `name:"demo" help:"Keep a few sample lobbies playing."`
}

func (f *demoFlags) check(c *Command) error {
	for _, one := range catalogFlags(c.Catalog) {
		if f.On && one.name == demo.CatalogName {
			return fmt.Errorf("--demo loads a catalog named %s: give %s another name", one.name, one.file)
		}
	}
	return nil
}

func (f *demoFlags) start(ctx context.Context, n *node) error {
	if !f.On {
		return nil
	}
	arena, err := demo.Catalog()
	if err != nil {
		return err
	}
	if err := n.loadCatalog(ctx, demo.CatalogName, arena); err != nil {
		return err
	}
	players, err := n.client(ctx, "muster demo", client.Options{Source: "demo"})
	if err != nil {
		return err
	}
	n.background(func(ctx context.Context) {
		demo.Run(ctx, demo.Config{Client: players, Beat: time.Second, Rounds: demoRounds, Log: n.log})
	})
	n.announcement += "Sample lobbies are playing: muster list shows them.\n"
	return nil
}
