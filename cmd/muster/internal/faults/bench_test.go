//go:build e2e && unix

package faults

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/muster/muster/internal/testcluster"
	"github.com/muster/muster/internal/testservice"
)

func TestBenchStartsItsOwnServiceAndLeavesNothingBehind(t *testing.T) {
	for name, says := range map[string]string{
		"lives": "times the baseline's rate", "idle": "20 idle lobbies of 8 players", "replay": "700 records", "startup": "ten times the closed history",
	} {
		dir := t.TempDir()
		out, err := testservice.Command(t, "bench", name, "--lobbies=20", "--rounds=1", "--duration=500ms", "--dir", dir).CombinedOutput()
		if left, _ := os.ReadDir(dir); err != nil || !strings.Contains(string(out), says) || len(left) > 0 {
			t.Errorf("muster bench %s: %v, leaving %v:\n%s", name, err, left, out)
		}
	}
}

// BenchmarkThreeReplicas prints what muster bench finds on a cluster of local processes.
func BenchmarkThreeReplicas(b *testing.B) {
	cluster := testcluster.Start(b)
	args := []string{"bench", "--server", cluster.ServiceURL()}
	for workers := 1; workers <= 2; workers++ {
		args = append(args, "--metrics", testservice.Start(b, "--nats", cluster.ServiceURL()).HTTP+"/metrics")
		for _, lobbies := range []string{"1", "64", "512"} {
			out, err := testservice.Command(b, append(args, "--lobbies", lobbies)...).CombinedOutput()
			if err != nil {
				b.Fatalf("%v: %s", err, out)
			}
			fmt.Printf("With %d workers:\n%s\n", workers, out)
		}
	}
}
