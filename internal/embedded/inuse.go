package embedded

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// InUse reports whether a server holds the data folder. It creates nothing.
func InUse(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetFlag(os.O_RDONLY))
	defer func() { _ = lock.Close() }() // Failing that, the lock ends with the process.
	locked, err := lock.TryRLock()
	return err == nil && !locked
}
