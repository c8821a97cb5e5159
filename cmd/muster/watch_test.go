package main

import (
	"context"
	"regexp"
	"strings"
	"testing"
)

// startWatch returns once the watch has printed something. The channel gives its exit status.
func (s *serveRun) startWatch(ctx context.Context, line string) (*serveOutput, <-chan int) {
	out, status := new(serveOutput), make(chan int, 1)
	go func() {
		status <- run(ctx, append(strings.Fields(line), "--server", s.nats), &terminal{out: out, err: out})
	}()
	s.await(func() bool { return out.String() != "" })
	return out, status
}

func TestWatchPrintsAMessageALineUntilTheClose(t *testing.T) {
	s := startServe(t)
	s.ask("send eu-1 create players=ana").prints(0)
	out, status := s.startWatch(t.Context(), "watch eu-1 --json --player ana --only lobby,record,notification")
	s.ask("send eu-1 ui_ready ana").prints(0)
	s.ask("send eu-1 close").prints(0)
	exit := <-status
	got := regexp.MustCompile(`(?m)^\{"kind":"(\w+)",.*?"revision":(\d+),.*\}$`).ReplaceAllString(out.String(), "$1@$2")
	if want := "lobby@1\nrecord@2\nnotification@2\nrecord@3\nlobby@3\n"; exit != 0 || got != want {
		t.Errorf("it exited with %d after\n%swant 0 after\n%s", exit, got, want)
	}
}

func TestWatchTellsPeopleAndEndsOnASignal(t *testing.T) {
	s := startServe(t)
	s.ask("watch eu-1").complains(1, "--wait")
	s.ask("send eu-1 create players=ana").prints(0)
	s.ask("send eu-1 ready bo").prints(1)
	ctx, signal := context.WithCancel(t.Context())
	defer signal()
	out, status := s.startWatch(ctx, "watch eu-1 --after 1")
	s.await(func() bool { return strings.Contains(out.String(), "refused") })
	signal()
	clientRun{t: t, status: <-status, out: out.String()}.prints(0,
		"   2  countdown     open, round 1, waiting for ana (not_ready)\n", "   2  roster        Team A: ana\n",
		"   2  record        ready player=bo\n                      refused not_a_member: ")
}
