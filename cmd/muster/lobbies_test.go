package main

import (
	"strings"
	"testing"
)

// clientRun is the outcome of one client command.
type clientRun struct {
	t        *testing.T
	args     []string
	status   int
	out, err string
}

func runClient(t *testing.T, stdin string, args ...string) clientRun {
	t.Helper()
	var out, err strings.Builder
	status := run(t.Context(), args, &terminal{in: strings.NewReader(stdin), out: &out, err: &err})
	return clientRun{t: t, args: args, status: status, out: out.String(), err: err.String()}
}

// ask runs a line of words against the service.
func (s *serveRun) ask(line string, more ...string) clientRun {
	s.t.Helper()
	return runClient(s.t, "", append(append(strings.Fields(line), more...), "--server", s.nats)...)
}

// prints checks the status, and that standard output holds each text.
func (r clientRun) prints(status int, texts ...string) clientRun {
	r.t.Helper()
	for _, text := range append(texts, "") {
		if r.status != status || !strings.Contains(r.out, text) {
			r.t.Fatalf("muster %q exited with %d, want %d and %q:\n%s%s", r.args, r.status, status, text, r.out, r.err)
		}
	}
	return r
}

// complains checks the status, and that all of the output is one line on standard error.
func (r clientRun) complains(status int, text string) {
	r.t.Helper()
	if r.status != status || r.out != "" || strings.Count(r.err, "\n") != 1 || !strings.Contains(r.err, text) {
		r.t.Errorf("muster %q exited with %d, want %d and one line with %q:\n%s%s", r.args, r.status, status, text, r.out, r.err)
	}
}

func TestPlayersTextCannotActOnATerminal(t *testing.T) {
	s := startServe(t)
	const hostile = "\x1b[2J\u009b31m\u202e\r\nfake"
	for _, r := range []clientRun{
		s.ask("send eu-1 create", "attributes."+hostile+"="+hostile, "settings.playlist=a\u202eb"),
		s.ask("send eu-1 join", "a\u202eb", "attributes.x="+hostile, "source="+hostile),
		s.ask("send eu-1 pick_character", "a\u202eb", "character=c\u202ed"), s.ask("send eu-1 ready", "c\u202ed"),
		s.ask("get eu-1 roster"), s.ask("get eu-1 lobby"), s.ask("get eu-1 lobby --json"), s.ask("list"), s.ask("list --json"),
		s.ask("send eu-1 close --json", "id="+hostile), s.ask("watch eu-1 --after 0"), s.ask("watch eu-1 --after 0 --json"),
	} {
		if text := r.out + r.err; strings.ContainsAny(text, "\x1b\u009b\u202e\r") || strings.Contains(text, "\nfake") || !strings.Contains(text, `\u202e`) {
			t.Errorf("muster %q printed %q", r.args, text)
		}
	}
}

func TestVersionNamesTheProgram(t *testing.T) {
	runClient(t, "", "version").prints(0, "muster "+version()+" (go1.")
	runClient(t, "", "version", "--json").prints(0, `"version":"`+version()+`"`)
}
