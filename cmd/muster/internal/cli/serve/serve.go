// Package serve is the command muster serve.
package serve

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"time"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"

	"github.com/muster/muster/client"
	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/cmd/muster/internal/cli/version"
	"github.com/muster/muster/cmd/muster/internal/console"
	"github.com/muster/muster/cmd/muster/internal/gateway"
	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/plaintext"
	"github.com/muster/muster/internal/wire"
)

// requestDrainTimeout is how long a stop waits for the HTTP requests that are under way.
const requestDrainTimeout = 2 * time.Second

// Run serves until ctx ends, and then drains.
func (c *Command) Run(ctx context.Context, std *term.Streams, line *kong.Context) error {
	if err := c.check(line); err != nil {
		return term.Usage(err)
	}
	level, err := zerolog.ParseLevel(c.LogLevel)
	if err != nil {
		return term.Usage(err)
	}
	log := term.NewLogger(std.Err, level)
	catalogs, err := c.readCatalogs(std.In)
	if err != nil {
		return err
	}
	web, err := c.listenHTTP(log)
	if err != nil {
		return err
	}
	if web != nil {
		defer web.Close()
	}
	n := &node{flags: c, log: log, web: web}
	if err = n.start(ctx, catalogs); err == nil {
		err = n.serve(ctx, std)
	}
	if ctx.Err() != nil {
		err = nil // A signal during the start is a stop like any other.
	}
	return cmp.Or(err, n.stop())
}

// listenHTTP returns nil if HTTP is off.
func (c *Command) listenHTTP(log zerolog.Logger) (*gateway.Server, error) {
	if listenAddress(c.HTTP) == "" {
		return nil, nil
	}
	var certificate *tls.Certificate
	if c.TLSCert != "" {
		pair, err := access.LoadKeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return nil, err
		}
		certificate = &pair
	}
	return gateway.Listen(c.HTTP, certificate, gateway.Config{
		Namespace: wire.Namespace(c.Namespace), Version: version.String(), Tokens: c.tokens(),
		Pages: console.Pages(), Profiles: c.Pprof, Log: log,
	})
}

// serve starts the features, opens the gateway, and waits for ctx to end.
func (n *node) serve(ctx context.Context, std *term.Streams) error {
	for _, f := range n.flags.features() {
		if err := f.start(ctx, n); err != nil {
			return err
		}
	}
	var failed <-chan error
	if n.web != nil {
		if err := n.openGateway(ctx); err != nil {
			return err
		}
		failed = n.web.Stopped()
	}
	n.announce(std)
	select {
	case <-ctx.Done():
		n.log.Info().Msg("stopping")
		return nil
	case err := <-failed:
		return fmt.Errorf("serving HTTP: %w", err)
	}
}

func (n *node) openGateway(ctx context.Context) error {
	lobbies, err := n.client(ctx, "muster gateway", client.Options{Timeout: gateway.RequestTimeout})
	if err != nil {
		return err
	}
	n.backend.Client, n.backend.Console = lobbies, console.API(lobbies)
	n.backend.Ready, n.backend.Metrics = n.ready, n.service.Metrics()
	n.web.Attach(n.backend)
	n.onStop(func() {
		ctx, cancel := context.WithTimeout(context.Background(), requestDrainTimeout)
		defer cancel()
		n.web.Drain(ctx)
	})
	return nil
}

// announce says where to connect, in one write, so that a script that sees its first line has all of it.
func (n *node) announce(std *term.Streams) {
	text := fmt.Sprintf("Muster %s is serving the namespace %s.\n", version.String(), n.flags.Namespace)
	event := n.log.Info().Str("version", version.String()).Str("namespace", n.flags.Namespace)
	if url := n.natsURL(); url != "" {
		text += "  NATS  " + plaintext.Line(url) + "\n"
		event.Str("nats", url)
	}
	if n.web != nil {
		text += "  HTTP  " + n.web.URL() + "  (open it for the console)\n"
		event.Str("http", n.web.URL())
	}
	event.Msg("serving")
	fmt.Fprint(std.Out, text+n.announcement)
}
