//go:build e2e

package embedded

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"
)

const (
	writerDirEnv  = "EMBEDDED_TEST_WRITER_DIR"
	writerSyncEnv = "EMBEDDED_TEST_WRITER_SYNC"
)

// The test runs its own binary again as the writer that it kills.
func TestNothingAcknowledgedIsLostToAKill(t *testing.T) {
	if dir := os.Getenv(writerDirEnv); dir != "" {
		writeUntilKilled(t, Options{Dir: dir, Sync: must(time.ParseDuration(os.Getenv(writerSyncEnv)))(t)})
		return
	}
	for _, interval := range []time.Duration{0, time.Hour} {
		opts := Options{Dir: t.TempDir(), Sync: interval}
		for range 3 {
			wantRecords(t, opts, killWriter(t, opts))
		}
	}
}

func wantRecords(t *testing.T, opts Options, acked uint64) {
	t.Helper()
	s := start(t, opts)
	defer s.Shutdown()
	_, log := openLog(t, service(t, s))
	for seq := uint64(1); seq <= acked; seq++ {
		if got := must(log.GetMsg(t.Context(), seq))(t); string(got.Data) != strconv.FormatUint(seq, 10) {
			t.Fatalf("with Sync %s, record %d is %q", opts.Sync, seq, got.Data)
		}
	}
	t.Logf("with Sync %s, all %d acknowledged records are there", opts.Sync, acked)
}

func writeUntilKilled(t *testing.T, opts Options) {
	js, log := openLog(t, service(t, start(t, opts)))
	first := log.CachedInfo().State.LastSeq + 1
	for seq, end := first, time.Now().Add(patience); time.Now().Before(end); seq++ {
		ack := must(js.Publish(t.Context(), "_muster.log.1.a", strconv.AppendUint(nil, seq, 10)))(t)
		fmt.Println("acked", ack.Sequence)
	}
}

// killWriter returns the last sequence that the writer saw acknowledged.
func killWriter(t *testing.T, opts Options) (acked uint64) {
	t.Helper()
	writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	writer.Env = append(os.Environ(), writerDirEnv+"="+opts.Dir, writerSyncEnv+"="+opts.Sync.String())
	lines := bufio.NewScanner(must(writer.StdoutPipe())(t))
	check(t, writer.Start())
	for n := 0; lines.Scan(); n++ {
		acked = must(strconv.ParseUint(strings.TrimPrefix(lines.Text(), "acked "), 10, 64))(t)
		if n == 200 {
			wantRefusal(t, opts, "in use by another muster process")
			check(t, writer.Process.Kill())
		}
	}
	if writer.Wait() == nil {
		t.Fatal("the writer ended before it was killed")
	}
	return acked
}
