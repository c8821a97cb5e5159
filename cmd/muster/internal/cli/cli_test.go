package cli_test

import (
	"testing"

	"github.com/muster/muster/cmd/muster/internal/cli/clitest"
	"github.com/muster/muster/cmd/muster/internal/cli/version"
)

func TestVersionNamesTheProgram(t *testing.T) {
	clitest.Run(t, "", "version").Prints(0, "muster "+version.String()+" (go1.")
	clitest.Run(t, "", "version", "--json").Prints(0, `"version":"`+version.String()+`"`)
}

func TestTheVersionFlagIsTheVersionCommand(t *testing.T) {
	clitest.Run(t, "", "--version").Prints(0, clitest.Run(t, "", "version").Succeeds())
}
