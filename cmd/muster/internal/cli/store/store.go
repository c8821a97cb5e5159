// Package store holds the commands about a whole store: backup, restore and store check.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/bus"
	"github.com/muster/muster/cmd/muster/internal/cli/connect"
	"github.com/muster/muster/cmd/muster/internal/cli/serve"
	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/dial"
	"github.com/muster/muster/internal/embedded"
)

// location is the flags that say where a store is.
type location struct {
	Data string `group:"Store" placeholder:"DIR" help:"The data folder of a service that is stopped."`
	NATS string `group:"Store" name:"nats" placeholder:"URL[,URL]" help:"The NATS servers that hold the store, with a worker's credentials."`
	connect.Flags
}

// choose leaves at most one of the named flags set. One that is typed wins over those of the environment, which
// may be meant for other commands.
func (f *location) choose(line *kong.Context, names ...string) error {
	values := map[string]*string{"server": &f.Server, "data": &f.Data, "nats": &f.NATS}
	given := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !connect.Typed(line, name) })
	if len(given) == 0 {
		given = slices.DeleteFunc(names, func(name string) bool { return *values[name] == "" })
		if len(given) > 1 { // An image sets MUSTER_DATA however it is run, so any other variable overrides it.
			given = slices.DeleteFunc(given, func(name string) bool { return name == "data" })
		}
	}
	if len(given) > 1 {
		return term.Usagef("give only one of --%s", strings.Join(given, " and --"))
	}
	for name, value := range values {
		if !slices.Contains(given, name) {
			*value = ""
		} else if *value == "" {
			return term.Usagef("--%s is empty", name)
		}
	}
	if err := access.CheckNames(f.Namespace); err != nil {
		return term.Usage(err)
	}
	return nil
}

// chooseStore is choose for a command that opens the store itself. By default that is the folder of muster serve.
func (f *location) chooseStore(line *kong.Context) error {
	if connect.Typed(line, "server") {
		return term.Usagef("muster %s cannot go through a running service: name its store with --data DIR or --nats URL", line.Selected().Path())
	}
	if err := f.choose(line, "data", "nats"); err != nil {
		return err
	}
	if f.NATS == "" {
		f.Data = cmp.Or(f.Data, serve.DefaultData)
	}
	return nil
}

// requireStore refuses a data folder that holds no store, because opening it would make one.
func (f *location) requireStore() error {
	streams, _ := fs.Glob(os.DirFS(f.Data), "jetstream/*/streams/*") // It fails only for a bad pattern.
	if f.Data != "" && len(streams) == 0 {
		return fmt.Errorf("there is no store in %q: --data takes the data folder of a muster serve", f.Data)
	}
	return nil
}

// withStore hands use a connection with the service's rights. What it writes to a data folder is not yet synced.
func (f *location) withStore(ctx context.Context, use func(*nats.Conn, bus.Config) error) error {
	inbox := nats.CustomInboxPrefix(access.ServiceInbox(f.Namespace))
	if f.NATS != "" {
		return f.withCluster(ctx, inbox, use)
	}
	server, err := embedded.Start(embedded.Options{Dir: f.Data, Namespace: f.Namespace, Sync: time.Hour})
	if err != nil {
		return err
	}
	defer server.Shutdown()
	conn, err := server.Connect(inbox)
	if err != nil {
		return err
	}
	defer conn.Close()
	return use(conn, bus.Config{Namespace: f.Namespace, Embedded: true})
}

func (f *location) withCluster(ctx context.Context, inbox nats.Option, use func(*nats.Conn, bus.Config) error) error {
	conn, err := f.Dial(ctx, f.NATS, inbox)
	if err != nil {
		return err
	}
	defer conn.Close()
	// A role's requests to JetStream would go unanswered, which looks like a cluster that is still forming.
	probe, err := conn.SubscribeSync(conn.NewInbox())
	if err == nil {
		err = errors.Join(probe.Unsubscribe(), conn.Flush())
	}
	switch {
	case errors.Is(conn.LastError(), nats.ErrPermissionViolation):
		return errors.New("these credentials cannot reach the store: --nats takes a worker's, not a role's")
	case err != nil:
		return fmt.Errorf("reaching %s: %w", dial.Redact(f.NATS), err)
	}
	return use(conn, bus.Config{Namespace: f.Namespace})
}
