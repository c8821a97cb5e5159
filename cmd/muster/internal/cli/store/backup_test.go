package store_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/muster/muster/cmd/muster/internal/cli/clitest"
)

func playForBackup(s *clitest.Service, flags ...string) {
	s.T.Helper()
	for _, line := range []string{"send eu-1 create password=hunter2", "send eu-1 join ana password=hunter2"} {
		s.Ask(line, flags...).Prints(0)
	}
}

func backedUpViews(s *clitest.Service) (views []string) {
	s.T.Helper()
	for _, line := range []string{"get eu-1 lobby --json", "get eu-1 roster --json", "get eu-1 analytics --json", "export eu-1"} {
		views = append(views, s.Ask(line).Prints(0).Out)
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
	s := clitest.Serve(t, "--data", data)
	playForBackup(s)
	want, file := backedUpViews(s), filepath.Join(dir, "lobbies.backup")
	s.Ask("backup", file).Prints(0, "Wrote ", file)
	served, direct := s.Ask("backup -").Prints(0).Out, clitest.Run(t, "", "backup", "-", "--nats", s.NATS).Prints(0).Out
	clitest.Run(t, "", "backup", file, "--data", data).Complains(1, "in use by another muster process")
	s.Stop()
	stopped := clitest.Run(t, "", "backup", "-", "--data", data).Prints(0).Out

	wantFolder(t, dir, "lobbies.backup")
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is %v (%v), want mode 0600", info, err)
	}
	if written, err := os.ReadFile(file); err != nil || string(written) != served || direct != served || stopped != served {
		t.Errorf("the backups differ (%v)", err)
	}

	t.Chdir(dir)
	clitest.Run(t, "", "restore", file).Prints(0, "Restored 2 records to muster-data.")
	clitest.Run(t, served, "restore", "-", "--data", "piped", "--json").Prints(0, `"records":2`)
	clitest.Run(t, "", "restore", file).Complains(1, "already has records")
	for _, folder := range []string{"muster-data", "piped"} {
		restored := clitest.Serve(t, "--data", folder)
		if diff := cmp.Diff(want, backedUpViews(restored)); diff != "" {
			t.Errorf("the views in %s (-want +got):\n%s", folder, diff)
		}
		restored.Ask("send eu-1 join bo --json").Prints(1, "wrong_password")
		restored.Ask("send eu-1 join bo password=hunter2").Prints(0)
	}
}

func TestABackupNeedsTheAdminRole(t *testing.T) {
	s := clitest.Serve(t, "--game-token", "play", "--admin-token", "rule")
	playForBackup(s, "--token", "play")
	dir := t.TempDir()
	file := filepath.Join(dir, "b")
	s.Ask("backup --token play --timeout 300ms", file).Complains(1, "lack the role")
	clitest.Run(t, "", "backup", file, "--nats", s.NATS, "--token", "rule").Complains(1, "takes a worker's")
	wantFolder(t, dir)
	s.Ask("backup --token rule --json", file).Prints(0, `"bytes":`)
}

func TestAFailedBackupLeavesTheOldOneAndMakesNoStore(t *testing.T) {
	data, dir := t.TempDir(), t.TempDir()
	clitest.Serve(t, "--data", data).Stop()
	t.Chdir(dir)
	if err := os.WriteFile("b", []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	clitest.Run(t, "", "backup", "b", "--data", "missing").Complains(1, "no store in")
	clitest.Run(t, "", "backup", "b", "--data", ".").Complains(1, "no store in")
	for range 2 {
		clitest.Run(t, "", "backup", "b", "--data", data, "--namespace", "other").Complains(1, "namespace other")
	}
	clitest.Run(t, "", "backup", ".", "--data", data).Complains(1, "is a folder")
	clitest.Run(t, "", "backup", "missing/b", "--data", data).Complains(1, "cannot write")
	clitest.Run(t, "", "backup", "b", "--data", data, "--server", "127.0.0.1:1").Complains(2, "only one of --server and --data")
	clitest.Run(t, "", "backup", "b", "--data=").Complains(2, "--data is empty")
	wantFolder(t, dir, "b")
	if old, err := os.ReadFile("b"); err != nil || string(old) != "old" {
		t.Errorf("the old backup is now %q (%v)", old, err)
	}

	t.Setenv("MUSTER_SERVER", "127.0.0.1:1")
	clitest.Run(t, "", "backup", "b", "--data", data).Prints(0)
	clitest.Run(t, "", "restore", "b").Prints(0, "Restored 0 records")
}

func TestARestoreNamesWhatItWasGivenInsteadOfABackup(t *testing.T) {
	s := clitest.Serve(t)
	playForBackup(s)
	dir, backup := t.TempDir(), s.Ask("backup -").Out
	t.Chdir(dir)
	s.Ask("restore b").Complains(2, "--data DIR or --nats URL")
	clitest.Run(t, "", "restore", "missing").Complains(1, "no such file")
	clitest.Run(t, "", "restore", ".").Complains(1, "is a directory")
	clitest.Run(t, backup, "restore", "-", "--replicas", "3").Complains(2, "needs a cluster")
	clitest.Run(t, backup, "restore", "-", "--nats", s.NATS).Complains(1, "embedded")
	for input, cause := range map[string]string{
		s.Ask("export eu-1").Out: "is an export",
		`{"muster_backup":1}`:    "has been unpacked",
		"":                       "not a file that muster backup wrote",
	} {
		clitest.Run(t, input, "restore", "-").Complains(1, cause)
	}
	wantFolder(t, dir)

	clitest.Run(t, backup[:len(backup)-20], "restore", "-").Complains(1, "damaged")
	clitest.Launch(t, "--data", "muster-data").Wait().Mentions(1, "run muster restore again")
	clitest.Run(t, backup, "restore", "-").Prints(0, "Restored 2 records")
}
