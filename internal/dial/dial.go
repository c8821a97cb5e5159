// Package dial connects to NATS the way the worker and every client command
// do. No error from it holds a secret. It does not link nats-server.
package dial

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/internal/access"
)

const (
	handshakeTimeout = 5 * time.Second
	retryWait        = 250 * time.Millisecond
	pingInterval     = 2 * time.Second
	maxPingsOut      = 2
)

// Options says where to connect and as whom. Only URL is required.
type Options struct {
	// URL is one server, or several of a cluster with commas between them. Each
	// may hold TOKEN@ or user:password@, which is then used in place of Token.
	URL string
	// Token is a NATS token. With a URL that names only one of Muster's users,
	// such as nats://game@host, it is that user's password.
	Token string
	// TokenFile holds the Token on its first line. It is read in place of Token.
	TokenFile string
	// Creds is a NATS creds file.
	Creds string
	// CA is a PEM file of certificates to trust in place of the system's. Cert
	// and Key are the client's own PEM files. Any of them makes TLS required.
	CA, Cert, Key string
	// Name shows in the server's monitoring and logs.
	Name string
	// Wait keeps trying while no server can be reached, until the context ends.
	// Refused credentials and untrusted certificates still fail at once.
	Wait bool
	// OnWait, if set, is told once why Connect has begun to wait.
	OnWait func(reason error)
}

// Connect returns a live connection, which the caller closes. It reconnects
// without limit, and reads the credential files again each time, so they can be
// renewed in place. ctx ends the waiting, though not a handshake under way, which
// gives each server 5 s. The extra options are applied last.
func Connect(ctx context.Context, opts Options, extra ...nats.Option) (*nats.Conn, error) {
	if opts.Token != "" && opts.TokenFile != "" {
		return nil, errors.New("give a token or a token file, not both")
	}
	urls, err := parseURLs(opts.URL, opts.Token)
	if err != nil {
		return nil, err
	}
	settings, err := opts.natsOptions()
	if err != nil {
		return nil, err
	}

	if opts.TokenFile != "" {
		signIn, err := signInFromFile(opts.TokenFile, urls)
		if err != nil {
			return nil, err
		}
		settings = append(settings, signIn)
	}

	var waiting error // why the first attempt failed
	conn, err := backoff.Retry(ctx, func() (*nats.Conn, error) {
		conn, err := attempt(ctx, urls, settings, extra)
		switch {
		case err == nil:
			return conn, nil
		case !opts.Wait || !worthRetrying(err):
			return nil, backoff.Permanent(err)
		case waiting == nil:
			waiting = explain(err, opts)
			if opts.OnWait != nil {
				opts.OnWait(waiting)
			}
		}
		return nil, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(retryWait)), backoff.WithMaxElapsedTime(0))
	switch {
	case err == nil:
		return conn, nil
	case ctx.Err() != nil && waiting != nil:
		return nil, fmt.Errorf("%w: %w", waiting, ctx.Err())
	}
	return nil, explain(err, opts)
}

// attempt tries each server once.
func attempt(ctx context.Context, urls []string, settings, extra []nats.Option) (*nats.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	conn, err := nats.Connect(strings.Join(urls, ","), slices.Concat(settings, extra)...)
	if err == nil || len(urls) == 1 || !worthRetrying(err) {
		return conn, err
	}
	// The error is the last server's alone, so one that is down can hide that
	// another refused the credentials. Ask each of them.
	if slices.ContainsFunc(urls, func(url string) bool { return strings.HasPrefix(url, "tls:") }) {
		settings = append(slices.Clip(settings), nats.Secure())
	}
	for _, url := range urls {
		if ctx.Err() != nil {
			break
		}
		probe, refusal := nats.Connect(url, append(slices.Clip(settings), nats.Timeout(time.Second))...)
		if refusal == nil {
			probe.Close()
		} else if !worthRetrying(refusal) {
			return nil, refusal
		}
	}
	return nil, err
}

func (o Options) natsOptions() ([]nats.Option, error) {
	settings := []nats.Option{
		nats.Name(o.Name),
		nats.Token(o.Token),
		nats.Timeout(handshakeTimeout),
		nats.MaxReconnects(-1),
		// A request that was kept during a reconnect could run minutes after its caller gave up.
		nats.ReconnectBufSize(-1),
		nats.ReconnectWait(retryWait),
		nats.ReconnectJitter(retryWait/2, retryWait/2),
		// A server that comes back with the wrong credentials may yet be mended.
		nats.IgnoreAuthErrorAbort(),
		nats.PingInterval(pingInterval),
		nats.MaxPingsOutstanding(maxPingsOut),
	}
	if o.Creds != "" {
		if _, _, err := access.LoadCreds(o.Creds); err != nil {
			return nil, err
		}
		settings = append(settings, nats.UserJWT(o.userJWT, o.sign))
	}
	var (
		roots   nats.RootCAsHandler
		keyPair nats.TLSCertHandler
	)
	if o.CA != "" {
		if _, err := o.roots(); err != nil {
			return nil, err
		}
		roots = o.roots
	}
	if o.Cert != "" || o.Key != "" {
		if _, err := o.keyPair(); err != nil {
			return nil, err
		}
		keyPair = o.keyPair
	}
	if roots != nil || keyPair != nil {
		settings = append(settings, nats.ClientTLSConfig(keyPair, roots))
	}
	return settings, nil
}

func (o Options) roots() (*x509.CertPool, error) { return access.LoadCA(o.CA) }

func (o Options) keyPair() (tls.Certificate, error) { return access.LoadKeyPair(o.Cert, o.Key) }

func (o Options) userJWT() (string, error) {
	jwt, _, err := access.LoadCreds(o.Creds)
	return jwt, err
}

func (o Options) sign(nonce []byte) ([]byte, error) {
	_, key, err := access.LoadCreds(o.Creds)
	if err != nil {
		return nil, err
	}
	defer key.Wipe()
	return key.Sign(nonce)
}
