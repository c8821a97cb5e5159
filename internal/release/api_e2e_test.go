//go:build e2e

package release_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"

	"github.com/muster/muster/internal/release"
)

const (
	module = "github.com/muster/muster"
	root   = "../.."
)

// exportedAPI loads the packages in a folder that another module can import.
func exportedAPI(t *testing.T, folder, pattern string) *apidiff.Module {
	t.Helper()
	load := func(mode packages.LoadMode, patterns ...string) []*packages.Package {
		loaded, err := packages.Load(&packages.Config{Context: t.Context(), Dir: folder, Mode: mode}, patterns...)
		if err != nil || len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
			t.Fatalf("cannot load %v in %s: %v", patterns, folder, err)
		}
		return loaded
	}
	var public []string
	for _, p := range load(packages.NeedName, pattern) {
		if p.Name != "main" && !strings.Contains(p.PkgPath+"/", "/internal/") {
			public = append(public, p.PkgPath)
		}
	}
	api := &apidiff.Module{Path: module}
	for _, p := range load(packages.NeedName|packages.NeedTypes, public...) {
		api.Packages = append(api.Packages, p.Types)
	}
	return api
}

// breaks lists the changes that could stop a program compiling. The value of RulesVersion is meant to rise.
func breaks(before, after *apidiff.Module) (found []string) {
	for _, change := range apidiff.ModuleChanges(before, after).Changes {
		if !change.Compatible && !strings.HasPrefix(change.Message, "./domain.RulesVersion: value changed") {
			found = append(found, change.Message)
		}
	}
	return found
}

func TestTheExportedAPIOfEveryReleaseStillHolds(t *testing.T) {
	now := exportedAPI(t, root, "./...")
	for _, commit := range release.All(t) {
		for _, message := range breaks(exportedAPI(t, release.Source(t, commit), "./..."), now) {
			t.Errorf("since %s: %s", commit, message)
		}
	}
}

func TestTheAPICheckFindsPlantedBreaks(t *testing.T) {
	source := release.Source(t, release.First)
	released := exportedAPI(t, source, "./domain")
	for _, edit := range [][3]string{
		{"match.go", "type EndMatch struct {", "type EndMatch struct {\nResult []byte"},
		{"switching.go", "With   PlayerID", "With   PlayerID\nAdded int"},
		{"request.go", "func (r Request) MarshalJSON(", "func (r *Request) MarshalJSON("},
		{"record.go", "RulesVersion = 1", "RulesVersion = 2"},
	} {
		file := filepath.Join(source, "domain", edit[0])
		text, err := os.ReadFile(file)
		if err != nil || !strings.Contains(string(text), edit[1]) {
			t.Fatalf("cannot plant %q: %v", edit, err)
		}
		if err := os.WriteFile(file, []byte(strings.Replace(string(text), edit[1], edit[2], 1)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got := breaks(released, exportedAPI(t, source, "./domain"))
	slices.Sort(got)
	want := []string{"./domain.EndMatch: old is comparable, new is not", "./domain.Request.MarshalJSON: removed"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
