package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/alecthomas/kong"
)

// TestTheManualNamesEachCommandAndFlag reads every page, because some commands are explained on pages of their own.
func TestTheManualNamesEachCommandAndFlag(t *testing.T) {
	pages, _ := filepath.Glob("../../../../docs/*.md") // It fails only for a bad pattern.
	var manual, reference string
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		manual += string(text)
		if filepath.Base(page) == "cli.md" {
			reference = string(text)
		}
	}
	for _, command := range kong.Must(&commands{}, helpVariables()).Model.Leaves(true) {
		if !regexp.MustCompile("`([a-z]+ )?" + command.Name + `\b`).MatchString(reference) {
			t.Errorf("cli.md lacks the command %s", command.Path())
		}
		text := manual
		if command.Name == "serve" {
			text = reference
		}
		for _, flag := range command.Flags {
			if !regexp.MustCompile("--" + flag.Name + `[^a-z-]`).MatchString(text) {
				t.Errorf("the manual lacks --%s of muster %s", flag.Name, command.Path())
			}
		}
	}
}
