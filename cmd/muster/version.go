package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// version is the module's version as the Go tool stamped it: a tag, a pseudo-version of the commit, or "devel".
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

type versionCommand struct {
	JSON bool `name:"json" help:"Print JSON."`
}

func (c *versionCommand) Run(term *terminal) error {
	platform := runtime.GOOS + "/" + runtime.GOARCH
	if c.JSON {
		return printValue(term.out, map[string]string{"version": version(), "go": runtime.Version(), "platform": platform})
	}
	_, err := fmt.Fprintf(term.out, "muster %s (%s, %s)\n", version(), runtime.Version(), platform)
	return err
}
