// Command muster serves lobbies, and talks to a service that does.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/muster/muster/cmd/muster/internal/cli"
	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/cmd/muster/internal/heap"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	go heap.Pace(ctx)
	os.Exit(cli.Run(ctx, os.Args[1:], &term.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
