// Command muster serves lobbies, and talks to a service that does.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/muster/muster/internal/plaintext"
)

// commandLine holds every command. Each has a method Run, which may take a context.Context and a *terminal.
type commandLine struct {
	serviceCommands
	lobbyCommands
	scenarioCommands
	historyCommands
	storeCommands
	benchCommands
}

// terminal is where a command reads and prints.
type terminal struct {
	in       io.Reader
	out, err io.Writer
}

// errReported ends a command with status 1, once it has printed why.
var errReported = errors.New("reported")

// usageError ends a command with status 2.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	go paceCollector(ctx)
	os.Exit(run(ctx, os.Args[1:], &terminal{in: os.Stdin, out: os.Stdout, err: os.Stderr}))
}

// run returns the exit status: 0 done, 1 refused or a check failed, 2 wrong usage.
func run(ctx context.Context, args []string, term *terminal) int {
	err := dispatch(ctx, args, term)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errReported):
		return 1
	}
	fmt.Fprintln(term.err, "muster:", plaintext.Lines(err.Error()))
	if errors.As(err, &usageError{}) {
		return 2
	}
	return 1
}

func dispatch(ctx context.Context, args []string, term *terminal) error {
	helped := false
	parser, err := kong.New(&commandLine{},
		kong.Name("muster"),
		kong.Description("A lobby server for multiplayer games. Each flag can also be set as MUSTER_<FLAG>."),
		kong.DefaultEnvars("MUSTER"),
		kong.Writers(term.out, term.err),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Exit(func(int) { helped = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(term),
	)
	if err != nil {
		return fmt.Errorf("building the command line: %w", err)
	}
	if len(args) > 0 && args[0] == "help" {
		args = append(args[1:], "--help")
	}
	parsed, err := parser.Parse(args)
	switch {
	case helped:
		return nil
	case err != nil:
		return usagef("%w; see muster --help", err)
	}
	return parsed.Run()
}
