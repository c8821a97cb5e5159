package main

import (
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
	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/dial"
	"github.com/muster/muster/internal/embedded"
)

// storeFlags says where a store is.
type storeFlags struct {
	Data string `group:"Store" placeholder:"DIR" help:"The data folder of a service that is stopped."`
	NATS string `group:"Store" name:"nats" placeholder:"URL[,URL]" help:"The NATS servers that hold the store, with a worker's credentials."`
	clientFlags
}

// choose leaves at most one of the named flags set. One that is typed wins over those of the environment, which
// may be meant for other commands.
func (f *storeFlags) choose(line *kong.Context, names ...string) error {
	values := map[string]*string{"server": &f.Server, "data": &f.Data, "nats": &f.NATS}
	given := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !wasTyped(line, name) })
	if len(given) == 0 {
		given = slices.DeleteFunc(names, func(name string) bool { return *values[name] == "" })
	}
	if len(given) > 1 {
		return usagef("give only one of --%s", strings.Join(given, " and --"))
	}
	for name, value := range values {
		if !slices.Contains(given, name) {
			*value = ""
		} else if *value == "" {
			return usagef("--%s is empty", name)
		}
	}
	if err := access.CheckNames(f.Namespace); err != nil {
		return usageError{err}
	}
	return nil
}

func wasTyped(line *kong.Context, flag string) bool {
	return slices.ContainsFunc(line.Path, func(given *kong.Path) bool { return given.Flag != nil && given.Flag.Name == flag })
}

func holdsStreams(dir string) bool {
	streams, _ := fs.Glob(os.DirFS(dir), "jetstream/*/streams/*") // It fails only for a bad pattern.
	return len(streams) > 0
}

// withStore hands use a connection with the service's rights. What it writes to a data folder is not yet synced.
func (f *storeFlags) withStore(ctx context.Context, use func(*nats.Conn, bus.Config) error) error {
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

func (f *storeFlags) withCluster(ctx context.Context, inbox nats.Option, use func(*nats.Conn, bus.Config) error) error {
	conn, err := dial.Connect(ctx, dial.Options{
		URL: f.NATS, Token: f.Token, Creds: f.Creds, CA: f.CA, Cert: f.Cert, Key: f.Key, Name: "muster command line",
	}, inbox, nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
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
