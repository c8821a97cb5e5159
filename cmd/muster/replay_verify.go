package main

import (
	"fmt"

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
	Differences []placedDifference `json:"differences"`
}

type placedDifference struct {
	*replay.Difference
	Line int `json:"line,omitzero"`
}

func (c *replayCommand) verify(term *terminal, source *historySource, until historyPoint) error {
	report := verifyReport{Rules: domain.RulesVersion}
	batch := verifyBatch{checked: func(entry replay.Entry, d *replay.Difference) { report.add(d, entry, source) }}
	source.progress.showOn(term.err)
	err := eachLobby(term, source, func(lobby *verifiedLobby, entry replay.Entry) error {
		if entry.Record.Revision == 1 {
			lobby.created, lobby.number = entry.Record.At, source.lobbies
		}
		if until.place(entry.Record, lobby.created) > 0 {
			return errLobbyDone
		}
		return batch.add(lobby, entry)
	})
	if err != nil {
		return err
	}
	batch.flush()
	report.Lobbies, report.Skipped, report.Failed = source.lobbies, source.agedOut, source.failed
	if report.OK = report.Different+report.Failed == 0; c.JSON {
		err = printValue(term.out, report)
	} else {
		err = report.print(newReportPage(term))
	}
	if err != nil {
		return err
	}
	if err := source.finish(term); err != nil || report.OK {
		return err
	}
	return errReported
}

func (r *verifyReport) add(d *replay.Difference, entry replay.Entry, source *historySource) {
	if r.Records++; d == nil {
		return
	}
	if source.isLive() {
		entry.Line = 0
	}
	if r.Different++; r.Different <= mostDifferencesShown {
		r.Differences = append(r.Differences, placedDifference{d, entry.Line})
	}
}

func (r *verifyReport) print(page *timelinePage) error {
	for i, d := range r.Differences {
		place := fmt.Sprintf("revision %d", d.Revision)
		if d.Line > 0 {
			place += fmt.Sprintf(" (line %d)", d.Line)
		}
		if i > 0 {
			fmt.Fprintln(page.out)
		}
		fmt.Fprintln(page.out, page.colours.red(plaintext.Line(fmt.Sprintf("Lobby %s differs at %s. Decided again, %s.", d.Lobby, place, d.Reason))))
		page.difference(d.Difference, "As recorded", "As decided now")
	}
	tally := countOf(r.Records, "record", "records") + " of " + countOf(r.Lobbies, "lobby", "lobbies")
	switch {
	case r.OK:
		fmt.Fprintf(page.out, "%s %s, each as rules %d decide it.\n", page.colours.green("Verified"), tally, r.Rules)
	case r.Lobbies > 1:
		if r.Different > 0 {
			fmt.Fprintln(page.out)
		}
		fmt.Fprintf(page.out, "Checked %s: %s.\n", tally, countOf(r.Different, "lobby differs", "lobbies differ"))
	}
	return page.out.Flush()
}
