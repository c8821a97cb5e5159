//go:build e2e

package deploy_test

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

func TestAReleaseHasArchivesWithChecksumsForEachSystem(t *testing.T) {
	// Each target compiles everything afresh, so the test builds one for each system.
	targets := fmt.Sprintf("targets: [linux_%s, darwin_arm64, windows_amd64]", runtime.GOARCH)
	dist := t.TempDir()
	config := regexp.MustCompile(`targets: .*`).ReplaceAllString(read(t, "../.goreleaser.yaml"), targets) + "dist: " + dist + "\n"
	run(t, "goreleaser", "release", "--snapshot", "--config", write(t, config))

	checksums := read(t, filepath.Join(dist, "checksums.txt"))
	archive := func(ending string) string {
		found, err := filepath.Glob(filepath.Join(dist, "muster_*_"+ending))
		if err != nil || len(found) != 1 {
			t.Fatalf("the archives that end in %s are %v: %v", ending, found, err)
		}
		if line := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(t, found[0]))), filepath.Base(found[0])); !strings.Contains(checksums, line) {
			t.Errorf("the checksums lack %s", line)
		}
		return found[0]
	}

	run(t, "tar", "-tzf", archive("darwin_arm64.tar.gz"), "muster")
	windows, err := zip.OpenReader(archive("windows_amd64.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer windows.Close() //nolint:errcheck // It was only read.
	if _, err := fs.Stat(windows, "muster.exe"); err != nil {
		t.Error(err)
	}
	run(t, "tar", "-xzf", archive("linux_"+runtime.GOARCH+".tar.gz"), "-C", dist)
	if version := run(t, filepath.Join(dist, "muster"), "--version"); !strings.HasPrefix(version, "muster 0.0.0-") {
		t.Errorf("the version is %s", version)
	}
}
