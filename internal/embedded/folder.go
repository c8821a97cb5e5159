package embedded

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
)

const lockFile = "muster.lock"

// claimFolder makes dir this process's own. The engine takes no lock, and two
// servers on one folder both acknowledge writes and lose some. The system
// frees the lock when the process dies, so a crash leaves nothing to clean up.
func claimFolder(dir string) (*flock.Flock, error) {
	if wasClustered(dir) {
		return nil, fmt.Errorf("data folder %q belongs to a NATS cluster member and cannot run alone; "+
			"move its lobbies with muster backup and muster restore", dir)
	}
	if err := probeWrite(dir); err != nil {
		return nil, fmt.Errorf("cannot write to data folder %q: %w", dir, rootCause(err))
	}
	lock := flock.New(filepath.Join(dir, lockFile))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("cannot lock data folder %q: %w", dir, rootCause(err))
	case !locked:
		return nil, fmt.Errorf("data folder %q is in use by another muster process; stop it or choose another folder with --data", dir)
	}
	return lock, nil
}

// wasClustered looks for the Raft log of the cluster's metadata, which every
// member keeps under its system account. dir may be a member's store_dir, or
// the jetstream folder in it.
func wasClustered(dir string) bool {
	for _, pattern := range []string{server.JetStreamStoreDir + "/*/_js_/_meta_", "*/_js_/_meta_"} {
		if found, _ := fs.Glob(os.DirFS(dir), pattern); len(found) > 0 {
			return true
		}
	}
	return false
}

func probeWrite(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, ".probe-")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
