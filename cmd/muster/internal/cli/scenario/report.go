package scenario

import (
	"fmt"
	"io"

	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/plaintext"
	"github.com/muster/muster/replay"
)

const (
	statusPassed  = "passed"
	statusFailed  = "failed"
	statusSkipped = "skipped"
)

// outcome is what became of one scenario. It is complete once done is closed.
type outcome struct {
	Name   string                `json:"name,omitzero"`
	File   string                `json:"file"`
	Line   int                   `json:"line"`
	Status string                `json:"status"`
	Lobby  domain.LobbyID        `json:"lobby,omitzero"`
	Error  *replay.ScenarioError `json:"error,omitzero"`

	scenario    *replay.Scenario // nil if it could not be read
	usedDefault bool
	done        chan struct{}
}

// reportScenarios prints the results in order as they complete, and then the counts.
func reportScenarios(out io.Writer, results []*outcome, asJSON bool) error {
	counts := map[string]int{}
	for _, result := range results {
		<-result.done
		counts[result.Status]++
		if !asJSON {
			result.print(out)
		}
	}
	passed, failed, skipped := counts[statusPassed], counts[statusFailed], counts[statusSkipped]
	var err error
	switch {
	case asJSON:
		err = term.PrintValue(out, struct {
			OK        bool       `json:"ok"`
			Passed    int        `json:"passed"`
			Failed    int        `json:"failed"`
			Skipped   int        `json:"skipped"`
			Scenarios []*outcome `json:"scenarios"`
		}{failed == 0, passed, failed, skipped, results})
	case skipped > 0:
		fmt.Fprintf(out, "%d passed, %d failed, %d skipped\n", passed, failed, skipped)
	default:
		fmt.Fprintf(out, "%d passed, %d failed\n", passed, failed)
	}
	if err == nil && failed > 0 {
		return term.ErrReported
	}
	return err
}

func (r *outcome) print(out io.Writer) {
	colors, name := term.PaletteFor(out), plaintext.Line(r.Name)
	switch {
	case r.Status == statusPassed:
		fmt.Fprintln(out, colors.Green("ok  "), name)
	case r.Status == statusSkipped:
		fmt.Fprintln(out, colors.Yellow("skip"), name, colors.Dim("(it needs the virtual clock)"))
	case r.scenario == nil:
		fmt.Fprintln(out, colors.Red("FAIL"), plaintext.Lines(r.Error.Error()))
	default:
		fmt.Fprintf(out, "%s %s\n     %s\n", colors.Red("FAIL"), name, plaintext.Line(r.Error.Error()))
		if r.usedDefault {
			fmt.Fprintln(out, "     the scenario names no catalog, so its lobby had the service's default; in memory it has none")
		}
		if r.Lobby != "" {
			fmt.Fprintln(out, "     its history: muster replay", r.Lobby)
		}
	}
}
