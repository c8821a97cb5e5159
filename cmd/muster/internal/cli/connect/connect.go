// Package connect holds the flags that say where a service is, and connects to it.
package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/alecthomas/kong"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/client"
	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/dial"
)

const (
	defaultServer = "nats://127.0.0.1:4222"
	// AnswerTimeout is how long a command looks for a service before it says that there is none.
	AnswerTimeout = 3 * time.Second
)

// Flags is embedded by every command that talks to a service.
type Flags struct {
	Server    string        `group:"Connection" placeholder:"URL" help:"The NATS server, as a URL or host:port; several with commas (default: nats://127.0.0.1:4222)."`
	Namespace string        `group:"Connection" default:"muster" help:"The service's namespace."`
	Token     string        `group:"Connection" help:"The token of a role."`
	TokenFile string        `group:"Connection" placeholder:"FILE" help:"A file with that token on its first line."`
	Creds     string        `group:"Connection" placeholder:"FILE" help:"A NATS creds file."`
	CA        string        `group:"Connection" name:"ca" placeholder:"FILE" help:"PEM certificates to trust."`
	Cert      string        `group:"Connection" placeholder:"FILE" help:"This client's PEM certificate."`
	Key       string        `group:"Connection" placeholder:"FILE" help:"The key of that certificate."`
	Timeout   time.Duration `group:"Connection" default:"30s" help:"How long each request is retried."`
	JSON      bool          `name:"json" help:"Print JSON."`
}

// ServerGiven reports whether --server or MUSTER_SERVER names a server.
func (f *Flags) ServerGiven() bool { return f.Server != "" }

// Connect returns a client whose service has answered. The caller closes it with Conn().Close().
func (f *Flags) Connect(ctx context.Context, extra ...nats.Option) (*client.Client, error) {
	if err := access.CheckNames(f.Namespace); err != nil {
		return nil, term.Usage(err)
	}
	if f.Timeout <= 0 {
		return nil, term.Usagef("--timeout must be above 0")
	}
	server := cmp.Or(f.Server, defaultServer)
	conn, err := f.Dial(ctx, server, extra...)
	if err != nil {
		return nil, err
	}
	c, err := client.New(conn, client.Options{Namespace: f.Namespace, Timeout: f.Timeout})
	if err == nil {
		err = f.checkService(ctx, c, dial.Redact(server))
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return c, nil
}

// Dial opens a NATS connection to url with the credentials of the flags.
func (f *Flags) Dial(ctx context.Context, url string, extra ...nats.Option) (*nats.Conn, error) {
	// The default handler would print a forbidden subject or lost messages, which callers report or mend themselves.
	quiet := nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})
	return dial.Connect(ctx, dial.Options{
		URL: url, Token: f.Token, TokenFile: f.TokenFile, Creds: f.Creds, CA: f.CA, Cert: f.Cert, Key: f.Key, Name: "muster command line",
	}, append([]nats.Option{quiet}, extra...)...)
}

// ConnectAdmin is Connect for a command whose replies only an admin may read.
func (f *Flags) ConnectAdmin(ctx context.Context) (*client.Client, error) {
	return f.Connect(ctx, nats.CustomInboxPrefix(access.AdminInbox))
}

// checkService asks for the service's info, and explains why no answer came.
func (f *Flags) checkService(ctx context.Context, c *client.Client, server string) error {
	asking, cancel := context.WithTimeout(ctx, min(AnswerTimeout, f.Timeout))
	defer cancel()
	switch _, err := c.Info(asking); {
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

// Typed reports whether a flag was on the command line, and not just in the environment.
func Typed(line *kong.Context, flag string) bool {
	return slices.ContainsFunc(line.Path, func(given *kong.Path) bool { return given.Flag != nil && given.Flag.Name == flag })
}
