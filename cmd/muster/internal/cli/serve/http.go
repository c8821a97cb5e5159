package serve

import (
	"context"
	"time"

	"github.com/muster/muster/client"
	"github.com/muster/muster/cmd/muster/internal/cli/version"
	"github.com/muster/muster/cmd/muster/internal/console"
	"github.com/muster/muster/cmd/muster/internal/gateway"
	"github.com/muster/muster/internal/wire"
)

// requestDrainTimeout is how long a stop waits for the HTTP requests that are under way.
const requestDrainTimeout = 2 * time.Second

// listenHTTP takes the port, unless HTTP is off. Until openGateway, only the probes are answered.
func (n *node) listenHTTP() (err error) {
	flags := n.flags
	if listenAddress(flags.HTTP) == "" {
		return nil
	}
	n.web, err = n.listen(flags.HTTP, gateway.Config{
		Namespace: wire.Namespace(flags.Namespace), Version: version.String(), Keys: n.keys,
		Pages: console.Pages(), Profiles: flags.Pprof, Log: n.log,
	})
	return err
}

// listen serves a gateway on an address, with the process's certificate if it has one.
func (n *node) listen(address string, cfg gateway.Config) (*gateway.Server, error) {
	return gateway.Start(address, n.certificate.TLSConfig(), cfg)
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
