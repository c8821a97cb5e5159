// Package health is the command muster health. An image that has no shell and no other program runs it to check itself.
package health

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/muster/muster/cmd/muster/internal/cli/term"
)

// Command is muster health. Its --http and --tls-cert are those of muster serve, so one environment suits both.
type Command struct {
	HTTP    string        `name:"http" default:"127.0.0.1:8420" placeholder:"HOST:PORT" help:"The --http of the process to ask (default: ${default})."`
	TLSCert string        `name:"tls-cert" placeholder:"FILE" help:"The --tls-cert of that process. If it is set, the request uses TLS."`
	Live    bool          `help:"Ask only whether the process is alive, and not whether it can store a command."`
	Timeout time.Duration `default:"3s" env:"-" help:"How long to wait for the answer."`
}

// mostReasonBytes bounds what is printed of an answer, which may come from any program that holds the port.
const mostReasonBytes = 512

// Run asks /readyz or /healthz, and fails unless the answer is 200.
func (c *Command) Run(ctx context.Context, std *term.Streams) error {
	probe, err := c.probeURL()
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, probe, nil)
	if err != nil {
		return term.Usage(err)
	}
	// The certificate names the service's public host, not loopback. The request holds no secret, so it is not checked.
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	resp, err := (&http.Client{Transport: transport, Timeout: c.Timeout}).Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(resp.Body, mostReasonBytes)) // The status is the verdict.
		return fmt.Errorf("%s answers %s: %s", probe, resp.Status, bytes.TrimSpace(reason))
	}
	_, err = fmt.Fprintln(std.Out, "ok")
	return err
}

func (c *Command) probeURL() (string, error) {
	host, port, err := net.SplitHostPort(c.HTTP)
	if err != nil {
		return "", term.Usagef("muster health asks over HTTP, so --http must be HOST:PORT, not %q", c.HTTP)
	}
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	probe := url.URL{Scheme: "http", Host: net.JoinHostPort(host, port), Path: "/readyz"}
	if c.TLSCert != "" {
		probe.Scheme = "https"
	}
	if c.Live {
		probe.Path = "/healthz"
	}
	return probe.String(), nil
}
