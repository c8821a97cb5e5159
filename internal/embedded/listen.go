package embedded

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"syscall"

	"github.com/nats-io/nats-server/v2/server"
)

// resolveListen turns host:port into the engine's host and port. The host is
// an IP address, so the address that was checked is the one that is bound.
func resolveListen(listen string, guarded bool) (host string, port int, err error) {
	if _, digits, err := net.SplitHostPort(listen); err != nil || !isPort(digits) {
		return "", 0, fmt.Errorf("cannot listen on %q: give host:port, such as 127.0.0.1:4222", listen)
	}
	addr, err := net.ResolveTCPAddr("tcp", listen)
	switch {
	case err != nil:
		return "", 0, fmt.Errorf("cannot listen on %q: %w", listen, err)
	case !addr.IP.IsLoopback() && !guarded:
		return "", 0, fmt.Errorf("refusing to listen on %s without credentials: "+
			"set --game-token, --observer-token or --admin-token, or listen on 127.0.0.1", listen)
	}
	host, port = "0.0.0.0", addr.Port
	if addr.IP != nil {
		host = (&net.IPAddr{IP: addr.IP, Zone: addr.Zone}).String()
	}
	if port == 0 {
		port = server.RANDOM_PORT
	}
	return host, port, nil
}

func isPort(digits string) bool {
	_, err := strconv.ParseUint(digits, 10, 16)
	return err == nil
}

// probePort reports a port that cannot be had. The engine would find out only
// after it has recovered the whole store.
func probePort(host string, port int) error {
	addr := net.JoinHostPort(host, strconv.Itoa(port))
	listener, err := net.Listen("tcp", addr)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return fmt.Errorf("cannot listen on %s: the port is already in use; stop what holds it or choose another with --listen", addr)
	case err != nil:
		return fmt.Errorf("cannot listen on %s: %w", addr, rootCause(err))
	}
	return listener.Close()
}

// rootCause strips the system call and path that the caller's message replaces.
func rootCause(err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	return err
}
