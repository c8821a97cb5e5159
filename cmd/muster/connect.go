package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/muster/muster/client"
	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/dial"
)

const (
	defaultServer = "nats://127.0.0.1:4222"
	// greetingTimeout is how long a command looks for a service before it says that there is none.
	greetingTimeout = 3 * time.Second
)

// clientFlags is embedded by every command that talks to a service.
type clientFlags struct {
	Server    string        `group:"Connection" placeholder:"URL" help:"The NATS server, as a URL or host:port; several with commas (default: nats://127.0.0.1:4222)."`
	Namespace string        `group:"Connection" default:"muster" help:"The service's namespace."`
	Token     string        `group:"Connection" help:"The token of a role."`
	Creds     string        `group:"Connection" placeholder:"FILE" help:"A NATS creds file."`
	CA        string        `group:"Connection" name:"ca" placeholder:"FILE" help:"PEM certificates to trust."`
	Cert      string        `group:"Connection" placeholder:"FILE" help:"This client's PEM certificate."`
	Key       string        `group:"Connection" placeholder:"FILE" help:"The key of that certificate."`
	Timeout   time.Duration `group:"Connection" default:"30s" help:"How long each request is retried."`
	JSON      bool          `name:"json" help:"Print JSON."`
}

// serverGiven reports whether --server or MUSTER_SERVER names a server.
func (f *clientFlags) serverGiven() bool { return f.Server != "" }

// connect returns a client whose service has answered. The caller closes it with Conn().Close().
func (f *clientFlags) connect(ctx context.Context, extra ...nats.Option) (*client.Client, error) {
	if err := access.CheckNames(f.Namespace); err != nil {
		return nil, usageError{err}
	}
	if f.Timeout <= 0 {
		return nil, usagef("--timeout must be above 0")
	}
	server := cmp.Or(f.Server, defaultServer)
	// The client reports or heals what the default handler would print: a forbidden subject, or lost messages.
	quiet := nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})
	conn, err := dial.Connect(ctx, dial.Options{
		URL: server, Token: f.Token, Creds: f.Creds, CA: f.CA, Cert: f.Cert, Key: f.Key, Name: "muster command line",
	}, append([]nats.Option{quiet}, extra...)...)
	if err != nil {
		return nil, err
	}
	c, err := client.New(conn, client.Options{Namespace: f.Namespace, Timeout: f.Timeout})
	if err == nil {
		err = f.greet(ctx, c, dial.Redact(server))
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return c, nil
}

// connectAdmin is connect for a command whose replies only an admin may read.
func (f *clientFlags) connectAdmin(ctx context.Context) (*client.Client, error) {
	return f.connect(ctx, nats.CustomInboxPrefix(access.AdminInbox))
}

func (f *clientFlags) greet(ctx context.Context, c *client.Client, server string) error {
	greeting, cancel := context.WithTimeout(ctx, min(greetingTimeout, f.Timeout))
	defer cancel()
	switch _, err := c.Info(greeting); {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(c.Conn().LastError(), nats.ErrPermissionViolation):
		return fmt.Errorf("these credentials lack the role for this command in the namespace %s at %s", f.Namespace, server)
	case errors.Is(err, client.ErrNoAnswer):
		return fmt.Errorf("no Muster service answers in the namespace %s at %s: start muster serve, or check --namespace", f.Namespace, server)
	default:
		return err
	}
}
