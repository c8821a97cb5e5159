package replay

import (
	"fmt"

	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/plaintext"
	"github.com/muster/muster/replay"
)

// mostDifferencesShown bounds the report, and the memory, when the rules have changed for a whole store.
const mostDifferencesShown = 20

type verifyReport struct {
	OK        bool `json:"ok"`
	Rules     int  `json:"rules"`
	Lobbies   int  `json:"lobbies"`
	Records   int  `json:"records"`
	Skipped   int  `json:"skipped"`
	Failed    int  `json:"failed"`
	Different int  `json:"different"`
	// Differences has the first of each lobby, for the first few lobbies.
	Differences []differenceAt `json:"differences"`
}

type differenceAt struct {
	*replay.Difference
	Line int `json:"line,omitzero"`
}

func (c *Command) verify(std *term.Streams, source *historySource, until point) error {
	report := verifyReport{Rules: domain.RulesVersion}
	batch := verifyBatch{checked: func(entry replay.Entry, d *replay.Difference) { report.add(d, entry, source) }}
	source.progress.ShowOn(std.Err)
	err := eachLobby(std, source, func(lobby *verifiedLobby, entry replay.Entry) error {
		if entry.Record.Revision == 1 {
			lobby.created, lobby.number = entry.Record.At, source.lobbies
		}
		if until.compare(entry.Record, lobby.created) > 0 {
			return errLobbyDone
		}
		return batch.add(lobby, entry)
	})
	if err != nil {
		return err
	}
	batch.flush()
	report.Lobbies, report.Skipped, report.Failed = source.lobbies, source.agedOut, source.failed
	report.OK = report.Different+report.Failed == 0
	if c.JSON {
		err = term.PrintValue(std.Out, report)
	} else {
		err = report.print(newReportPage(std))
	}
	if err != nil {
		return err
	}
	if err := source.finish(std); err != nil || report.OK {
		return err
	}
	return term.ErrReported
}

func (r *verifyReport) add(d *replay.Difference, entry replay.Entry, source *historySource) {
	r.Records++
	if d == nil {
		return
	}
	if source.isLive() {
		entry.Line = 0
	}
	r.Different++
	if r.Different <= mostDifferencesShown {
		r.Differences = append(r.Differences, differenceAt{d, entry.Line})
	}
}

func (r *verifyReport) print(page *timelinePage) error {
	for i, d := range r.Differences {
		where := fmt.Sprintf("revision %d", d.Revision)
		if d.Line > 0 {
			where += fmt.Sprintf(" (line %d)", d.Line)
		}
		if i > 0 {
			fmt.Fprintln(page.out)
		}
		fmt.Fprintln(page.out, page.colours.Red(plaintext.Line(fmt.Sprintf("Lobby %s differs at %s. Decided again, %s.", d.Lobby, where, d.Reason))))
		page.difference(d.Difference, "As recorded", "As decided now")
	}
	tally := term.Count(r.Records, "record", "records") + " of " + term.Count(r.Lobbies, "lobby", "lobbies")
	switch {
	case r.OK:
		fmt.Fprintf(page.out, "%s %s, each as rules %d decide it.\n", page.colours.Green("Verified"), tally, r.Rules)
	case r.Lobbies > 1:
		if r.Different > 0 {
			fmt.Fprintln(page.out)
		}
		fmt.Fprintf(page.out, "Checked %s: %s.\n", tally, term.Count(r.Different, "lobby differs", "lobbies differ"))
	}
	return page.out.Flush()
}
