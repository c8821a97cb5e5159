package main

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/plaintext"
	"github.com/muster/muster/internal/strictjson"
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

type verifiedLobby struct {
	replay.Verifier
	created time.Time
}

func (c *replayCommand) verify(term *terminal, source *historySource, until historyPoint) error {
	report := verifyReport{Rules: domain.RulesVersion}
	source.progress.showOn(term.err)
	err := eachLobby(term, source, func(lobby *verifiedLobby, entry replay.Entry) error {
		if entry.Record.Revision == 1 {
			lobby.created = entry.Record.At
		}
		if until.place(entry.Record, lobby.created) > 0 {
			return errLobbyDone
		}
		report.Records++
		switch difference, err := lobby.Check(entry); {
		case err != nil:
			return &replay.LineError{Line: entry.Line, Lobby: entry.Record.Lobby, Err: err}
		case difference != nil:
			report.add(difference, entry, source)
			return errLobbyDone
		}
		return nil
	})
	if err != nil {
		return err
	}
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

// parseSettings reads --set as muster send reads settings. It returns nil for none.
func parseSettings(pairs []string) (map[string]any, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	args := make([]string, len(pairs))
	for i, pair := range pairs {
		if !strings.Contains(pair, "=") {
			return nil, usagef("--set %s is not KEY=VALUE, such as countdown=10s", strictjson.Quote(pair))
		}
		args[i] = strings.TrimPrefix(pair, "settings.")
	}
	encoded, err := fieldsJSON(map[string]any{}, args, reflect.TypeFor[domain.Settings]())
	if err != nil {
		return nil, err
	}
	var values map[string]jsontext.Value
	if err := json.Unmarshal(encoded, &values); err != nil {
		return nil, usageError{err}
	}
	settings := make(map[string]any, len(values))
	for name, value := range values {
		settings[name] = value
	}
	return settings, nil
}

// settingsFault makes a wrong usage of settings that no lobby could have.
func settingsFault(err error) error {
	if refusal, ok := errors.AsType[*domain.Refusal](err); ok && refusal.Code == domain.CodeInvalidSettings {
		return usagef("--set: %s", refusal.Message)
	}
	return err
}

type whatIfReport struct {
	OK         bool               `json:"ok"`
	Lobby      domain.LobbyID     `json:"lobby"`
	Difference *replay.Difference `json:"difference"`
	Commands   int                `json:"commands"`
	Changed    int                `json:"changed"`
	Recorded   []replay.Section   `json:"recorded"`
	Otherwise  []replay.Section   `json:"otherwise"`
}

// whatIf reports where other settings would first have told, and how the lobby would have ended.
func (c *replayCommand) whatIf(term *terminal, history []replay.Entry, req replayRequest) error {
	history, err := req.at.cut(history)
	if err != nil {
		return err
	}
	alternative, err := replay.WhatIf(history, req.settings)
	if err != nil {
		return settingsFault(err)
	}
	recorded, firstErr := playAll(history)
	otherwise, secondErr := playAll(alternative.History)
	if err := errors.Join(firstErr, secondErr); err != nil {
		return err
	}
	end := recorded.Views().At()
	report := whatIfReport{
		OK: !c.Verify || alternative.First == nil, Lobby: history[0].Record.Lobby, Difference: alternative.First,
		Commands: alternative.Commands, Changed: alternative.Changed, Recorded: recorded.Why("", end), Otherwise: otherwise.Why("", end),
	}
	if c.JSON {
		err = printValue(term.out, report)
	} else {
		err = report.print(newReportPage(term), plaintext.Line(strings.Join(c.Set, " ")))
	}
	if err == nil && !report.OK {
		return errReported
	}
	return err
}

func (r *whatIfReport) print(page *timelinePage, settings string) error {
	d := r.Difference
	if d == nil {
		fmt.Fprintf(page.out, "With %s, lobby %s would have gone the same way.\n%s\n", settings, plaintext.Line(r.Lobby), plaintext.Line(r.Recorded[0].Title))
		return page.out.Flush()
	}
	title := fmt.Sprintf("With %s, lobby %s first differs at revision %d: %s.", settings, r.Lobby, d.Revision, d.Reason)
	fmt.Fprintln(page.out, page.colours.bold(plaintext.Line(title)))
	page.difference(d, "As recorded", "With "+settings)
	if r.Changed > 0 {
		fmt.Fprintf(page.out, "\n%d of its %s would have been answered differently.\n", r.Changed, countOf(r.Commands, "command", "commands"))
	}
	fmt.Fprintf(page.out, "\nHow it ended, as recorded:\n")
	page.sections(r.Recorded[:1])
	fmt.Fprintf(page.out, "\nHow it would have ended, with %s:\n", settings)
	page.sections(r.Otherwise[:1])
	return page.out.Flush()
}
