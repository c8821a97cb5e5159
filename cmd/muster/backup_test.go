package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func (s *serveRun) playForBackup(flags ...string) {
	s.t.Helper()
	for _, line := range []string{"send eu-1 create password=hunter2", "send eu-1 join ana password=hunter2"} {
		s.ask(line, flags...).prints(0)
	}
}

func (s *serveRun) backedUpViews() (views []string) {
	s.t.Helper()
	for _, line := range []string{"get eu-1 lobby --json", "get eu-1 roster --json", "get eu-1 analytics --json", "export eu-1"} {
		views = append(views, s.ask(line).prints(0).out)
	}
	return views
}

func wantFolder(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if err != nil || !cmp.Equal(names, want) {
		t.Errorf("the folder holds %q (%v), want %q", names, err, want)
	}
}

func TestEachWayOfBackingUpRestoresTheSameViews(t *testing.T) {
	data, dir := t.TempDir(), t.TempDir()
	s := startServe(t, "--data", data)
	s.playForBackup()
	want, file := s.backedUpViews(), filepath.Join(dir, "lobbies.backup")
	s.ask("backup", file).prints(0, "Wrote ", file)
	served, direct := s.ask("backup -").prints(0).out, runClient(t, "", "backup", "-", "--nats", s.nats).prints(0).out
	runClient(t, "", "backup", file, "--data", data).complains(1, "in use by another muster process")
	s.stop()
	stopped := runClient(t, "", "backup", "-", "--data", data).prints(0).out

	wantFolder(t, dir, "lobbies.backup")
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is %v (%v), want mode 0600", info, err)
	}
	if written, err := os.ReadFile(file); err != nil || string(written) != served || direct != served || stopped != served {
		t.Errorf("the backups differ (%v)", err)
	}

	t.Chdir(dir)
	runClient(t, "", "restore", file).prints(0, "Restored 2 records to muster-data.")
	runClient(t, served, "restore", "-", "--data", "piped", "--json").prints(0, `"records":2`)
	runClient(t, "", "restore", file).complains(1, "already has records")
	for _, folder := range []string{"muster-data", "piped"} {
		restored := startServe(t, "--data", folder)
		if diff := cmp.Diff(want, restored.backedUpViews()); diff != "" {
			t.Errorf("the views in %s (-want +got):\n%s", folder, diff)
		}
		restored.ask("send eu-1 join bo --json").prints(1, "wrong_password")
		restored.ask("send eu-1 join bo password=hunter2").prints(0)
	}
}

func TestABackupNeedsTheAdminRole(t *testing.T) {
	s := startServe(t, "--game-token", "play", "--admin-token", "rule")
	s.playForBackup("--token", "play")
	dir := t.TempDir()
	file := filepath.Join(dir, "b")
	s.ask("backup --token play --timeout 300ms", file).complains(1, "lack the role")
	runClient(t, "", "backup", file, "--nats", s.nats, "--token", "rule").complains(1, "takes a worker's")
	wantFolder(t, dir)
	s.ask("backup --token rule --json", file).prints(0, `"bytes":`)
}

func TestAFailedBackupLeavesTheOldOneAndMakesNoStore(t *testing.T) {
	data, dir := t.TempDir(), t.TempDir()
	startServe(t, "--data", data).stop()
	t.Chdir(dir)
	if err := os.WriteFile("b", []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	runClient(t, "", "backup", "b", "--data", "missing").complains(1, "no store in")
	runClient(t, "", "backup", "b", "--data", ".").complains(1, "no store in")
	for range 2 {
		runClient(t, "", "backup", "b", "--data", data, "--namespace", "other").complains(1, "namespace other")
	}
	runClient(t, "", "backup", ".", "--data", data).complains(1, "is a folder")
	runClient(t, "", "backup", "missing/b", "--data", data).complains(1, "cannot write")
	runClient(t, "", "backup", "b", "--data", data, "--server", "127.0.0.1:1").complains(2, "only one of --server and --data")
	runClient(t, "", "backup", "b", "--data=").complains(2, "--data is empty")
	wantFolder(t, dir, "b")
	if old, err := os.ReadFile("b"); err != nil || string(old) != "old" {
		t.Errorf("the old backup is now %q (%v)", old, err)
	}

	t.Setenv("MUSTER_SERVER", "127.0.0.1:1")
	runClient(t, "", "backup", "b", "--data", data).prints(0)
	runClient(t, "", "restore", "b").prints(0, "Restored 0 records")
}

func TestARestoreNamesWhatItWasGivenInsteadOfABackup(t *testing.T) {
	s := startServe(t)
	s.playForBackup()
	dir, backup := t.TempDir(), s.ask("backup -").out
	t.Chdir(dir)
	s.ask("restore b").complains(2, "--data DIR or --nats URL")
	runClient(t, "", "restore", "missing").complains(1, "no such file")
	runClient(t, "", "restore", ".").complains(1, "is a directory")
	runClient(t, backup, "restore", "-", "--replicas", "3").complains(2, "needs a cluster")
	runClient(t, backup, "restore", "-", "--nats", s.nats).complains(1, "embedded")
	for input, cause := range map[string]string{
		s.ask("export eu-1").out: "is an export",
		`{"muster_backup":1}`:    "has been unpacked",
		"":                       "not a file that muster backup wrote",
	} {
		runClient(t, input, "restore", "-").complains(1, cause)
	}
	wantFolder(t, dir)

	runClient(t, backup[:len(backup)-20], "restore", "-").complains(1, "damaged")
	refused := launchServe(t, "--data", defaultData)
	if <-refused.exited; !strings.Contains(refused.log.String(), "run muster restore again") {
		t.Errorf("serve on half a restore printed %s", &refused.log)
	}
	runClient(t, backup, "restore", "-").prints(0, "Restored 2 records")
}
