// Package embedded runs nats-server, with JetStream on file storage, inside
// this process. It handles no signals and never exits the process.
package embedded

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/internal/access"
)

const (
	healthAttempts  = 10
	healthRetryWait = 20 * time.Millisecond
)

// Server is a running NATS server. Its methods are safe for concurrent use.
type Server struct {
	engine   *server.Server
	account  *server.Account // the one that every client is in
	lock     *flock.Flock
	url      string
	secret   string // the service's own password, made anew at each start
	shutdown sync.Once
}

// Start returns once the store is recovered and clients can connect. Its error
// is one line, fit to show an operator. The caller must call Shutdown.
func Start(opts Options) (*Server, error) {
	opts.Namespace = cmp.Or(opts.Namespace, defaultNamespace)
	config, err := opts.engineOptions()
	if err != nil {
		return nil, err
	}
	lock, err := claimFolder(opts.Dir)
	if err != nil {
		return nil, err
	}
	s := &Server{lock: lock, secret: rand.Text()}
	if err := s.run(opts, config); err != nil {
		s.Shutdown()
		return nil, err
	}
	return s, nil
}

func (s *Server) run(opts Options, config *server.Options) error {
	if !config.DontListen {
		if err := probePort(config.Host, max(config.Port, 0)); err != nil {
			return err
		}
	}
	if opts.Tokens.Any() {
		config.CustomClientAuthentication = gate{opts: opts, secret: s.secret}
	}
	engine, err := server.NewServer(config)
	if err != nil {
		return fmt.Errorf("cannot set up the NATS server: %w", err)
	}
	s.engine, s.account = engine, engine.GlobalAccount()
	log := newEngineLog(opts.Log, s.secret, opts.Tokens)
	engine.SetLogger(log, false, false)
	engine.Start()
	if failure := log.fatal.Load(); failure != nil {
		return fmt.Errorf("cannot start the NATS server: %s", *failure)
	}
	// The engine starts without a stream that it cannot read. Serving then would
	// answer as if that stream's lobbies had never existed.
	if err := s.Healthy(); err != nil {
		return fmt.Errorf("cannot open data folder %q: %w", opts.Dir, err)
	}
	if addr, ok := engine.Addr().(*net.TCPAddr); ok {
		s.url = clientURL(opts.Listen, addr, config.TLSConfig != nil)
	}
	return nil
}

func clientURL(listen string, addr *net.TCPAddr, secure bool) string {
	// The host stays as it was given, because a certificate names it so.
	host, _, _ := net.SplitHostPort(listen)
	if addr.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	scheme := "nats://"
	if secure {
		scheme = "tls://"
	}
	return scheme + net.JoinHostPort(host, strconv.Itoa(addr.Port))
}

// URL is where a client on this machine connects, or "" with no listener. It
// holds no credentials.
func (s *Server) URL() string { return s.url }

// Connect opens an in-process connection with the service's own full rights.
// The caller closes it. Its replies come under _INBOX, which every role can
// read, so a connection that talks to JetStream passes nats.CustomInboxPrefix
// with access.ServiceInbox.
func (s *Server) Connect(opts ...nats.Option) (*nats.Conn, error) {
	conn, err := nats.Connect("", append([]nats.Option{
		nats.InProcessServer(bufferedPipes{s}),
		nats.UserInfo(access.ServiceUser, s.secret),
		nats.Name("muster"),
		nats.Timeout(handshakeTimeout),
		nats.MaxReconnects(-1),
		nats.ReconnectBufSize(-1),
		nats.ReconnectWait(50 * time.Millisecond),
		nats.ReconnectJitter(0, 0),
	}, opts...)...)
	if err != nil {
		return nil, fmt.Errorf("connecting to the embedded NATS server: %w", err)
	}
	return conn, nil
}

// HasSubscriber reports whether a message on a subject would reach anyone now.
func (s *Server) HasSubscriber(subject string) bool { return s.account.SubscriptionInterest(subject) }

// Healthy returns nil while the server runs and every stream can be written.
// It is the only sign of a disk write error, and costs a few directory reads.
// It takes about 200 ms to confirm a fault.
func (s *Server) Healthy() error {
	if !s.engine.Running() {
		return errors.New("the NATS server has stopped")
	}
	// The engine's check fails if its goroutine loses the CPU for a millisecond,
	// or meets a stream that is being created. A real fault lasts.
	_, err := backoff.Retry(context.Background(), func() (any, error) {
		if health := s.engine.Healthz(nil); health.Error != "" {
			return nil, errors.New(health.Error)
		}
		return nil, nil
	}, backoff.WithBackOff(backoff.NewConstantBackOff(healthRetryWait)), backoff.WithMaxTries(healthAttempts))
	return err
}

// Shutdown closes every connection, flushes the store and frees the data
// folder. It returns when that is done, and may be called again.
func (s *Server) Shutdown() {
	s.shutdown.Do(func() {
		if s.engine != nil {
			s.engine.Shutdown()
			s.engine.WaitForShutdown()
		}
		// If this fails, the lock ends with the process.
		_ = s.lock.Unlock()
	})
}
