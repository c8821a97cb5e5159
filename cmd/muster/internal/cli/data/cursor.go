package data

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/muster/muster/internal/textfile"
)

// cursorFile is the path of the file that keeps a reader's place. The empty path keeps nothing.
type cursorFile string

var cursorShape = regexp.MustCompile(`^[A-Za-z0-9_-]*$`)

// load returns the saved cursor, or "" if the file is new or empty. It makes sure that the file can be saved, so that
// no record is printed whose place would be lost.
func (f cursorFile) load() (string, error) {
	if f == "" {
		return "", nil
	}
	if info, err := os.Stat(string(f)); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("the cursor file %q is a folder or a device", f)
	}
	data, err := os.ReadFile(string(f))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("reading the cursor file: %w", err)
	}
	cursor := strings.TrimSpace(string(textfile.Unicode(data)))
	if !cursorShape.MatchString(cursor) {
		return "", fmt.Errorf("%q holds something other than a cursor; name another file with --cursor-file", f)
	}
	return cursor, f.write(data)
}

// save replaces the file in one step, so a kill leaves the old place or the new one.
func (f cursorFile) save(cursor string) error {
	if f == "" {
		return nil
	}
	return f.write([]byte(cursor + "\n"))
}

func (f cursorFile) write(data []byte) error {
	if err := atomic.WriteFile(string(f), bytes.NewReader(data)); err != nil {
		return fmt.Errorf("saving the cursor in %q: %w", f, err)
	}
	return nil
}
