package replay_test

import (
	"io/fs"
	"testing"

	"github.com/muster/muster/fixtures"
	"github.com/muster/muster/replay"
)

func TestEveryFixtureScenarioPassesInMemory(t *testing.T) {
	files, err := fs.Glob(fixtures.Files, "scenarios/*.yaml")
	if err != nil || len(files) == 0 {
		t.Fatalf("found the scenario files %v: %v", files, err)
	}
	for _, file := range files {
		scenarios, faults := replay.ReadScenarios(file, fixtures.Files.ReadFile)
		for _, fault := range faults {
			t.Error(fault)
		}
		for _, s := range scenarios {
			t.Run(s.Name, func(t *testing.T) {
				if err := s.Run(t.Context(), replay.NewMemoryTarget("story")); err != nil {
					t.Error(err)
				}
			})
		}
	}
}
