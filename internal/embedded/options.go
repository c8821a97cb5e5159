package embedded

import (
	"crypto/tls"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/rs/zerolog"

	"github.com/muster/muster/internal/access"
)

const (
	defaultNamespace = "muster"
	handshakeTimeout = 10 * time.Second

	// maxPending bounds what waits for one connection. From three quarters of it
	// the engine drops what clients publish to that connection, so a flood of
	// commands cannot reach the bound and cut the service off. The last quarter
	// is left for JetStream's answers, which are never dropped.
	maxPending = 128 << 20
)

// Options configures a Server. Only Dir is required.
type Options struct {
	// Listen is host:port; port 0 picks a free one. Empty means no listener, so
	// that Connect is the only way in. Beyond loopback it needs Tokens.
	Listen string
	// Dir is the data folder. It is created if it is missing.
	Dir string
	// Namespace is "muster" if empty.
	Namespace string
	// Sync is the time between fsyncs. Zero syncs each message before its ack.
	Sync time.Duration
	// Tokens, once any is set, are needed by every client of the listener. With
	// none, every client has full rights.
	Tokens *access.Keyring
	// TLS, if it is set, is required by the listener.
	TLS *tls.Config
	// InboxPrefixes are where clients may take replies, besides _INBOX.
	InboxPrefixes []string
	// Log gets the engine's warnings and errors. The zero value discards them.
	Log zerolog.Logger
}

func (o Options) check() error {
	switch {
	case o.Dir == "":
		return errors.New("no data folder is given")
	case o.Sync < 0:
		return fmt.Errorf("the sync interval %s is negative", o.Sync)
	}
	return access.CheckNames(o.Namespace, o.InboxPrefixes...)
}

// engineOptions opens no WebSocket, monitoring, cluster or leaf node port.
func (o Options) engineOptions() (*server.Options, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	config := &server.Options{
		ServerName: "muster-embedded-" + o.Namespace,
		NoSigs:     true,
		Host:       "127.0.0.1",
		DontListen: o.Listen == "",

		JetStream:              true,
		DisableJetStreamBanner: true,
		StoreDir:               o.Dir,
		SyncAlways:             o.Sync == 0,
		SyncInterval:           o.Sync,

		// Each lobby has subjects of its own, so a cache of matches would mostly miss.
		NoSublistCache: true,

		MaxPayload: 1 << 20,
		MaxPending: maxPending,
		// By default a subscriber that falls behind slows whoever publishes to it,
		// which is the service, and so every other client. Instead it loses
		// messages, and is cut off when a write to it passes the deadline.
		NoFastProducerStall: true,
		WriteDeadline:       10 * time.Second,
		PingInterval:        20 * time.Second,
		MaxPingsOut:         3,
		AuthTimeout:         handshakeTimeout.Seconds(),
		TLSConfig:           o.TLS,
		TLSTimeout:          handshakeTimeout.Seconds(),
	}
	if o.Listen != "" {
		var err error
		if config.Host, config.Port, err = resolveListen(o.Listen, o.Tokens.Any()); err != nil {
			return nil, err
		}
	}
	return config, nil
}
