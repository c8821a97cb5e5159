package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"time"

	"github.com/alecthomas/kong"
	"github.com/rs/zerolog"

	"github.com/muster/muster/client"
	"github.com/muster/muster/cmd/muster/internal/console"
	"github.com/muster/muster/cmd/muster/internal/demo"
	"github.com/muster/muster/cmd/muster/internal/gateway"
	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/plaintext"
	"github.com/muster/muster/internal/wire"
)

const (
	// requestDrainTimeout is how long a stop waits for the HTTP requests that are under way.
	requestDrainTimeout = 2 * time.Second
	demoRounds          = 20
)

type serviceCommands struct {
	Serve serveCommand `cmd:"" help:"Serve lobbies, on an embedded NATS server or as a worker of a cluster."`
}

// Run serves until ctx ends, and then drains.
func (c *serveCommand) Run(ctx context.Context, term *terminal, line *kong.Context) error {
	if err := c.check(line); err != nil {
		return usageError{err}
	}
	level, err := zerolog.ParseLevel(c.LogLevel)
	if err != nil {
		return usageError{err}
	}
	log := newLogger(term.err, level)
	catalogs, err := c.readCatalogs(term.in)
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
		err = n.serve(ctx, term)
	}
	if ctx.Err() != nil {
		err = nil // A signal during the start is a stop like any other.
	}
	return cmp.Or(err, n.stop())
}

// listenHTTP returns nil if HTTP is off.
func (c *serveCommand) listenHTTP(log zerolog.Logger) (*gateway.Server, error) {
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
		Namespace: wire.Namespace(c.Namespace), Version: version(), Tokens: c.tokens(),
		Pages: console.Pages(), Profiles: c.Pprof, Log: log,
	})
}

// serve opens the gateway and plays the demo. When it returns, both have stopped using the service.
func (n *node) serve(ctx context.Context, term *terminal) error {
	var failed <-chan error
	if n.web != nil {
		lobbies, err := n.client(ctx, "muster gateway", client.Options{Timeout: gateway.RequestTimeout})
		if err != nil {
			return err
		}
		n.web.Attach(gateway.Backend{Client: lobbies, Ready: n.ready, Metrics: n.service.Metrics(), Console: console.API(lobbies)})
		defer n.drainHTTP()
		failed = n.web.Stopped()
	}
	if n.flags.Demo {
		stop, err := n.playDemo(ctx)
		if err != nil {
			return err
		}
		defer stop()
	}
	n.announce(term)
	select {
	case <-ctx.Done():
		n.log.Info().Msg("stopping")
		return nil
	case err := <-failed:
		return fmt.Errorf("serving HTTP: %w", err)
	}
}

func (n *node) drainHTTP() {
	ctx, cancel := context.WithTimeout(context.Background(), requestDrainTimeout)
	defer cancel()
	n.web.Drain(ctx)
}

func (n *node) playDemo(ctx context.Context) (stop func(), err error) {
	players, err := n.client(ctx, "muster demo", client.Options{Source: "demo"})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		demo.Run(ctx, demo.Config{Client: players, Beat: time.Second, Rounds: demoRounds, Log: n.log})
	}()
	return func() { cancel(); <-done }, nil
}

// announce says where to connect, in one write, so that a script that sees its first line has all of it.
func (n *node) announce(term *terminal) {
	text := fmt.Sprintf("Muster %s is serving the namespace %s.\n", version(), n.flags.Namespace)
	event := n.log.Info().Str("version", version()).Str("namespace", n.flags.Namespace)
	if url := n.natsURL(); url != "" {
		text += "  NATS  " + plaintext.Line(url) + "\n"
		event.Str("nats", url)
	}
	if n.web != nil {
		text += "  HTTP  " + n.web.URL() + "  (open it for the console)\n"
		event.Str("http", n.web.URL())
	}
	if n.flags.Demo {
		text += "Sample lobbies are playing: muster list shows them.\n"
	}
	event.Msg("serving")
	fmt.Fprint(term.out, text)
}
