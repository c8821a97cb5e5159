// Package bench is the command muster bench.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/muster/muster/client"
	"github.com/muster/muster/cmd/muster/internal/cli/bench/load"
	"github.com/muster/muster/cmd/muster/internal/cli/connect"
	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/protocol"
)

// Command is muster bench.
type Command struct {
	Case     string        `arg:"" default:"lives" enum:"lives,sockets,idle,replay,startup" help:"lives: commands a second, beside the baseline. sockets: the same with each player on a socket, beside a bare relay and NATS. idle: memory and CPU at rest. replay: reading the whole store. startup: recovery."`
	Workload load.Workload `default:"lobby" enum:"lobby,ranked" help:"What lives and sockets play. lobby: join, pick, ready and leave. ranked: a match with its accept, draft and loading."`
	Lobbies  int           `placeholder:"N" help:"How many lobbies (default: 64 for lives, 512 for sockets, 100,000 for idle, 20,000 for replay, 10,000 for startup)."`
	Players  int           `placeholder:"N" help:"Players in each (default: 8, and always 10 in a ranked match)."`
	Duration time.Duration `placeholder:"DURATION" help:"How long each turn lasts (default: 2s for lives and sockets, 30s for idle)."`
	Rounds   int           `default:"3" placeholder:"N" help:"How many turns (default: ${default})."`
	Sync     string        `placeholder:"always|DURATION" help:"The --sync of the service that it starts (default: always)."`
	Dir      string        `placeholder:"DIR" help:"Where that service's temporary data folder goes, which chooses the disk (default: the present folder)."`
	Metrics  []string      `placeholder:"URL" help:"With --server, the /metrics of each worker, for CPU and memory."`
	Relay    bool          `hidden:"" env:"-" help:"Be the bare relay, which the case sockets starts for itself."`
	connect.Flags
}

var defaultPlans = map[string]load.Plan{
	"lives":   {Lobbies: 64, Round: 2 * time.Second},
	"sockets": {Lobbies: 512, Round: 2 * time.Second},
	"idle":    {Lobbies: 100_000, Round: 30 * time.Second},
	"replay":  {Lobbies: 20_000},
	"startup": {Lobbies: 10_000},
}

func (c *Command) check() error {
	switch most := domain.Limits()["players"]; {
	case c.Lobbies < 0 || c.Rounds < 1 || c.Duration < 0:
		return term.Usagef("--lobbies, --rounds and --duration must be above 0")
	case c.Workload == load.Ranked && c.Case != "lives" && c.Case != "sockets":
		return term.Usagef("--workload is for the cases lives and sockets")
	case c.Workload == load.Ranked && c.Players != 0 && c.Players != load.RankedPlayers:
		return term.Usagef("a ranked match has %d players, so leave out --players", load.RankedPlayers)
	case c.Players != 0 && (c.Players < 2 || c.Players > most):
		return term.Usagef("--players must be 2 to %d", most)
	case c.ServerGiven() && (c.Case != "lives" || c.Sync != "" || c.Dir != ""):
		return term.Usagef("with --server only the case lives runs, on that server's own disk and sync setting")
	}
	return nil
}

// Run measures one case, and prints the result.
func (c *Command) Run(ctx context.Context, std *term.Streams) error {
	if c.Relay {
		return load.ServeRelay(ctx, std.Out)
	}
	if err := c.check(); err != nil {
		return err
	}
	plan := defaultPlans[c.Case]
	plan.Lobbies, plan.Round = cmp.Or(c.Lobbies, plan.Lobbies), cmp.Or(c.Duration, plan.Round)
	plan.Workload, plan.Players, plan.Rounds = c.Workload, cmp.Or(c.Players, 8), c.Rounds
	if c.Workload == load.Ranked {
		plan.Players = load.RankedPlayers
	}

	progress, clearProgress := showProgress(std.Err)
	result, err := c.measure(ctx, plan, progress)
	clearProgress()
	switch {
	case err != nil:
		return err
	case c.JSON:
		return term.PrintValue(std.Out, result)
	}
	_, err = fmt.Fprint(std.Out, describe(result))
	return err
}

// runningService returns the service at --server, whose metrics are read with the same token and certificates.
func (c *Command) runningService() (target load.Target, err error) {
	target = load.Target{Namespace: protocol.Namespace(c.Namespace), Metrics: c.Metrics, Token: c.Token}
	target.Connect = func(ctx context.Context) (*client.Client, error) { return c.Connect(ctx) }
	if c.TokenFile != "" {
		tokens, err := access.LoadSecrets("token", c.TokenFile)
		if err != nil {
			return target, err
		}
		target.Token = tokens[0]
	}
	if c.CA != "" {
		target.Roots, err = access.LoadCA(c.CA)
	}
	return target, err
}

func (c *Command) measure(ctx context.Context, plan load.Plan, progress load.Progress) (_ any, err error) {
	if c.ServerGiven() {
		target, err := c.runningService()
		if err != nil {
			return nil, err
		}
		return load.MeasureLives(ctx, target, plan, progress)
	}
	service := &load.Process{Sync: cmp.Or(c.Sync, "always")}
	if service.Binary, err = os.Executable(); err != nil {
		return nil, fmt.Errorf("finding this program: %w", err)
	}
	// The system's temporary folder is often in memory, where an fsync costs nothing.
	if service.Data, err = os.MkdirTemp(cmp.Or(c.Dir, "."), "muster-bench-"); err != nil {
		return nil, fmt.Errorf("making a data folder, for which --dir gives the place: %w", err)
	}
	defer func() { err = cmp.Or(err, service.Stop(), os.RemoveAll(service.Data)) }()
	if c.Case == "sockets" {
		return load.MeasureSockets(ctx, service, plan, progress)
	}
	if err := service.Start(ctx); err != nil {
		return nil, err
	}
	switch c.Case {
	case "idle":
		return load.MeasureIdle(ctx, service, plan, progress)
	case "replay":
		return load.MeasureReplay(ctx, service, plan, progress)
	case "startup":
		return load.MeasureStartup(ctx, service, plan, progress)
	}
	return load.MeasureLives(ctx, service.Target(), plan, progress)
}

// showProgress draws a bar, if w is a terminal. The measurement goes on whether or not it can be drawn.
func showProgress(w io.Writer) (_ load.Progress, clearBar func()) {
	if !term.IsTerminal(w) {
		return func(string, int, int) {}, func() {}
	}
	var mu sync.Mutex
	var shown string
	bar := progressbar.NewOptions(100, progressbar.OptionSetWriter(w), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetRenderBlankState(true))
	return func(stage string, done, total int) {
		mu.Lock()
		defer mu.Unlock()
		if stage != shown {
			shown = stage
			bar.Describe(stage)
		}
		_ = bar.Set(min(100*done/total, 99))
	}, func() { _ = bar.Clear() }
}
