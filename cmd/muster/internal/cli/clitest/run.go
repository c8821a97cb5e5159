// Package clitest runs muster's commands inside a test's process.
package clitest

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/muster/muster/cmd/muster/internal/cli"
	"github.com/muster/muster/cmd/muster/internal/cli/term"
)

// Root is the path of the repository from the folder of a command's package.
const Root = "../../../../../"

// Result is what one run of a command printed.
type Result struct {
	Status   int
	Out, Err string

	t    testing.TB
	args []string
}

// Run runs a command to its end.
func Run(t testing.TB, stdin string, args ...string) Result {
	var out, err strings.Builder
	status := cli.Run(t.Context(), args, &term.Streams{In: strings.NewReader(stdin), Out: &out, Err: &err})
	return Result{Status: status, Out: out.String(), Err: err.String(), t: t, args: args}
}

// Prints checks the status, and that standard output holds each text.
func (r Result) Prints(status int, texts ...string) Result {
	r.t.Helper()
	r.check(r.Out, status, texts)
	return r
}

// Mentions checks the status, and that one of the two outputs holds each text.
func (r Result) Mentions(status int, texts ...string) {
	r.t.Helper()
	r.check(r.Out+r.Err, status, texts)
}

func (r Result) check(printed string, status int, texts []string) {
	r.t.Helper()
	for _, text := range append(texts, "") {
		if r.Status != status || !strings.Contains(printed, text) {
			r.t.Fatalf("muster %q exited with %d, want %d and %q:\n%s%s", r.args, r.Status, status, text, r.Out, r.Err)
		}
	}
}

// Succeeds checks that the status is 0 and standard error is empty, and returns standard output.
func (r Result) Succeeds() string {
	r.t.Helper()
	if r.Status != 0 || r.Err != "" {
		r.t.Fatalf("muster %q exited with %d:\n%s%s", r.args, r.Status, r.Err, r.Out)
	}
	return r.Out
}

// Complains checks the status, and that all of the output is one line on standard error that holds the text.
func (r Result) Complains(status int, text string) {
	r.t.Helper()
	if r.Status != status || r.Out != "" || strings.Count(r.Err, "\n") != 1 || !strings.Contains(r.Err, text) {
		r.t.Errorf("muster %q exited with %d, want %d and one line with %q:\n%s%s", r.args, r.Status, status, text, r.Out, r.Err)
	}
}

// Output is what a running command has printed so far.
type Output struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Process is a command that runs beside the test.
type Process struct {
	Out, Log Output

	t      testing.TB
	signal context.CancelFunc
	exited chan struct{}
	status int
}

// Start runs a command until it ends, the test does, or a minute has passed.
func Start(t testing.TB, args ...string) *Process {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	p := &Process{t: t, signal: cancel, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		p.status = cli.Run(ctx, args, &term.Streams{In: strings.NewReader(""), Out: &p.Out, Err: &p.Log})
	}()
	t.Cleanup(func() { p.Stop() })
	return p
}

// Await returns once a condition holds. It fails the test if the command ends first.
func (p *Process) Await(holds func() bool) {
	p.t.Helper()
	for !holds() {
		select {
		case <-p.exited:
			if !holds() {
				p.t.Fatalf("the command exited with %d:\n%s%s", p.status, &p.Out, &p.Log)
			}
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// AwaitOutput returns once one of the two outputs holds the text.
func (p *Process) AwaitOutput(text string) {
	p.t.Helper()
	p.Await(func() bool { return strings.Contains(p.Out.String()+p.Log.String(), text) })
}

// Wait returns once the command has ended by itself.
func (p *Process) Wait() Result {
	<-p.exited
	return Result{Status: p.status, Out: p.Out.String(), Err: p.Log.String(), t: p.t}
}

// Stop ends the command as a signal would, and returns its exit status.
func (p *Process) Stop() int {
	p.signal()
	return p.Wait().Status
}
