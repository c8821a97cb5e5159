package store

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// replaceFile writes a file that only its owner can read, and syncs it. If anything fails, the old file stays.
func replaceFile(path string, write func(io.Writer) error) (size int64, err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return 0, fmt.Errorf("%q is a folder or a device: name a file, or - for standard output", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".muster-backup-")
	if err != nil {
		return 0, fmt.Errorf("cannot write %q: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	defer func() { _, _ = file.Close(), os.Remove(file.Name()) }() // After a success neither is left to do.
	if err := write(file); err != nil {
		return 0, err
	}
	size, err = file.Seek(0, io.SeekCurrent)
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err == nil {
		err = syncFolder(filepath.Dir(path))
	}
	if err != nil {
		return 0, fmt.Errorf("cannot write %q: %w", path, err)
	}
	return size, nil
}

// syncTree returns once a folder and all that it holds are on disk.
func syncTree(dir string) error {
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch path := filepath.Join(dir, name); {
		case err != nil:
			return err
		case entry.IsDir():
			return syncFolder(path)
		case entry.Type().IsRegular():
			return syncPath(path, os.O_WRONLY)
		}
		return nil
	})
	if err == nil {
		err = syncFolder(filepath.Join(dir, ".."))
	}
	if err != nil {
		return fmt.Errorf("syncing %q to disk: %w", dir, err)
	}
	return nil
}

// syncFolder passes over a folder that cannot be opened to sync: any on Windows, and one that may not be listed.
func syncFolder(dir string) error {
	if err := syncPath(dir, os.O_RDONLY); runtime.GOOS != "windows" && !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

func syncPath(path string, mode int) error {
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
