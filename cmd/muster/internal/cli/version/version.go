// Package version is the command muster version.
package version

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/muster/muster/cmd/muster/internal/cli/term"
)

// release is set by the linker's -X flag in a release build.
var release string

// String returns the release's version. Without one it returns what the Go tool stamped: a tag, a pseudo-version of
// the commit, or "devel".
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// Command is muster version.
type Command struct {
	JSON bool `name:"json" help:"Print JSON."`
}

// Run prints the version, with the Go version and the platform.
func (c *Command) Run(std *term.Streams) error {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	if c.JSON {
		return term.PrintValue(std.Out, map[string]string{"version": String(), "go": runtime.Version(), "platform": platform})
	}
	_, err := fmt.Fprintf(std.Out, "muster %s (%s, %s)\n", String(), runtime.Version(), platform)
	return err
}
