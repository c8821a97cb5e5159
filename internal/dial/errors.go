package dial

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/nats-io/nats.go"
)

// worthRetrying reports whether err is what a server that is not up yet causes.
// Its name may not resolve, and a proxy in front of it accepts and hangs up.
func worthRetrying(err error) bool {
	if errors.Is(err, nats.ErrTLS) || isTLSAlert(err) {
		return isTimeout(err)
	}
	_, network := errors.AsType[net.Error](err)
	return network || errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF)
}

func isTimeout(err error) bool {
	network, ok := errors.AsType[net.Error](err)
	return ok && network.Timeout()
}

// isTLSAlert reports whether the server ended the handshake, as it does when it
// wants another client certificate.
func isTLSAlert(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "remote error"
}

func refusedCredentials(err error) bool {
	return errors.Is(err, nats.ErrAuthorization) || errors.Is(err, nats.ErrAuthExpired) ||
		errors.Is(err, nats.ErrAuthRevoked) || errors.Is(err, nats.ErrAccountAuthExpired)
}

// explain turns a failure to connect into one line that says what to do.
func explain(err error, opts Options) error {
	where := Redact(opts.URL)
	certificate, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unknownCA := errors.AsType[x509.UnknownAuthorityError](err)
	name, unresolved := errors.AsType[*net.DNSError](err)
	switch {
	case errors.Is(err, context.Canceled), err == context.DeadlineExceeded: //nolint:errorlint // a network time-out also matches with errors.Is
		return fmt.Errorf("stopped connecting to %s: %w", where, err)
	case errors.Is(err, nats.ErrNoServers):
		return fmt.Errorf("no server running at %s", where)
	case unresolved:
		return fmt.Errorf("no server running at %s: cannot find host %q", where, name.Name)
	case refusedCredentials(err):
		return explainRefusal(where, opts)
	case unknownCA:
		return fmt.Errorf("certificate of %s is not trusted: give the CA that signed it with --ca", where)
	case untrusted:
		return fmt.Errorf("certificate of %s is not trusted: %w", where, certificate.Err)
	case errors.Is(err, nats.ErrSecureConnWanted):
		return fmt.Errorf("the server at %s does not offer TLS", where)
	case isTimeout(err):
		return fmt.Errorf("no NATS server answered at %s within %s", where, handshakeTimeout)
	case errors.Is(err, nats.ErrTLS), isTLSAlert(err):
		return fmt.Errorf("the server at %s ended the TLS handshake; it may want a client certificate "+
			"that it trusts (--cert, --key): %q", where, err.Error())
	case errors.Is(err, nats.ErrNoInfoReceived), errors.Is(err, io.EOF):
		return fmt.Errorf("what listens at %s did not answer as a NATS server", where)
	}
	// The text can be the server's own, so it is quoted.
	return fmt.Errorf("cannot connect to %s: %q", where, err.Error())
}

func explainRefusal(where string, opts Options) error {
	inURL := strings.Contains(opts.URL, "@")
	switch {
	case opts.Token == "" && opts.Creds == "" && !inURL:
		return fmt.Errorf("the server at %s needs credentials: give --token or --creds", where)
	case opts.Token != "" && !inURL:
		return fmt.Errorf("credentials refused by %s: check the token; a cluster also needs its role in the URL, as in nats://game@HOST", where)
	}
	return fmt.Errorf("credentials refused by %s", where)
}
