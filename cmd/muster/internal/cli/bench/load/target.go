// Package load measures a service from outside: it plays lobbies through the client, as game servers do.
package load

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/muster/muster/client"
	"github.com/muster/muster/internal/protocol"
)

// Target is a service to measure.
type Target struct {
	Namespace protocol.Namespace
	// Connect returns a client on a new connection, which the caller closes.
	Connect func(context.Context) (*client.Client, error)
	// Metrics has the URL of /metrics for each of the service's processes that can be reached.
	Metrics []string
	// Token signs in to them, and Roots are the certificates to trust in place of the system's. Both are optional.
	Token string
	Roots *x509.CertPool
}

// usage is what a service's processes have used so far.
type usage struct {
	cpuSeconds, residentBytes float64
}

func (t Target) usage(ctx context.Context) (total usage, err error) {
	for _, url := range t.Metrics {
		values, err := t.scrape(ctx, url)
		if err != nil {
			return total, fmt.Errorf("reading the service's metrics: %w", err)
		}
		total.cpuSeconds += values["process_cpu_seconds_total"]
		total.residentBytes += values["process_resident_memory_bytes"]
	}
	return total, nil
}

func (t Target) fetch(ctx context.Context, url string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	if t.Token != "" {
		req.Header.Set("Authorization", "Bearer "+t.Token)
	}
	web := http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: t.Roots}, DisableKeepAlives: true}}
	resp, err := web.Do(req)
	if err != nil {
		return nil, err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode != http.StatusOK {
		return nil, errors.New(resp.Status)
	}
	return io.ReadAll(resp.Body)
}

func (t Target) scrape(ctx context.Context, url string) (map[string]float64, error) {
	page, err := t.fetch(ctx, url)
	values := map[string]float64{}
	for line := range strings.Lines(string(page)) {
		name, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			values[name] = value
		}
	}
	return values, err
}

// Process is a `muster serve` that a measurement starts for itself, on free loopback ports.
type Process struct {
	Binary, Data, Sync string

	flags, env []string // further ones for muster serve

	cmd        *exec.Cmd
	log        bytes.Buffer
	nats, http string
}

// command returns a run of the binary that the user's MUSTER_ variables do not redirect.
func (p *Process) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.Binary, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "MUSTER_") })
	return cmd
}

// Start returns once the service says where to connect. The caller calls Stop.
func (p *Process) Start(ctx context.Context) error {
	return p.start(ctx, append([]string{"serve", "--listen=127.0.0.1:0", "--http=127.0.0.1:0", "--log-level=error", "--pprof", "--data=" + p.Data, "--sync=" + p.Sync}, p.flags...)...)
}

func (p *Process) start(ctx context.Context, args ...string) error {
	p.cmd = p.command(ctx, args...)
	p.cmd.Env = append(p.cmd.Env, p.env...)
	p.log.Reset()
	p.nats, p.http, p.cmd.Stderr = "", "", &p.log
	announcement, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		p.cmd = nil
		return fmt.Errorf("starting a service: %w", err)
	}
	words := bufio.NewScanner(announcement)
	words.Split(bufio.ScanWords)
	for p.http == "" && words.Scan() {
		if word := words.Text(); strings.HasPrefix(word, "nats://") {
			p.nats = word
		} else if strings.HasPrefix(word, "http://") {
			p.http = word
		}
	}
	if p.http == "" {
		return errors.Join(errors.New("the service did not start"), p.Stop())
	}
	return nil
}

// Stop ends the service as an operator would, and waits for it.
func (p *Process) Stop() error {
	if p.cmd == nil {
		return nil
	}
	cmd := p.cmd
	p.cmd = nil
	if cmd.Process.Signal(os.Interrupt) != nil {
		_ = cmd.Process.Kill() // It has ended, or this system has no such signal.
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("the service ended with %w: %s", err, strings.TrimSpace(p.log.String()))
	}
	return nil
}

// Target returns the service as it is running now.
func (p *Process) Target() Target {
	url := p.nats
	return Target{
		Namespace: protocol.DefaultNamespace, Metrics: []string{p.http + "/metrics"},
		Connect: func(ctx context.Context) (*client.Client, error) {
			return client.Connect(ctx, url, client.Options{Timeout: time.Minute})
		},
	}
}

// run times a client command against the service.
func (p *Process) run(ctx context.Context, args ...string) (time.Duration, error) {
	cmd := p.command(ctx, append(args, "--server="+p.nats)...)
	var complaint bytes.Buffer
	cmd.Stdout, cmd.Stderr = io.Discard, &complaint
	began := time.Now()
	if err := cmd.Run(); err != nil {
		return 0, fmt.Errorf("muster %s: %w: %s", args[0], err, strings.TrimSpace(complaint.String()))
	}
	return time.Since(began), nil
}
