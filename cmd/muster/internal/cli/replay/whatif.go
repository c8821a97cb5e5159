package replay

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/muster/muster/cmd/muster/internal/cli/fields"
	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/plaintext"
	"github.com/muster/muster/internal/strictjson"
	"github.com/muster/muster/replay"
)

// parseSettings reads --set as muster send reads settings. It returns nil for none.
func parseSettings(pairs []string) (map[string]any, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	args := make([]string, len(pairs))
	for i, pair := range pairs {
		if !strings.Contains(pair, "=") {
			return nil, term.Usagef("--set %s is not KEY=VALUE, such as countdown=10s", strictjson.Quote(pair))
		}
		args[i] = strings.TrimPrefix(pair, "settings.")
	}
	encoded, err := fields.JSON(map[string]any{}, args, reflect.TypeFor[domain.Settings]())
	if err != nil {
		return nil, err
	}
	var values map[string]jsontext.Value
	if err := json.Unmarshal(encoded, &values); err != nil {
		return nil, term.Usage(err)
	}
	settings := make(map[string]any, len(values))
	for name, value := range values {
		settings[name] = value
	}
	return settings, nil
}

// settingsFault reports settings that no lobby could have as wrong usage.
func settingsFault(err error) error {
	if refusal, ok := errors.AsType[*domain.Refusal](err); ok && refusal.Code == domain.CodeInvalidSettings {
		return term.Usagef("--set: %s", refusal.Message)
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

// whatIf reports where other settings would first have made a difference, and how the lobby would have ended.
func (c *Command) whatIf(std *term.Streams, history []replay.Entry, req request) error {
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
		err = term.PrintValue(std.Out, report)
	} else {
		err = report.print(newReportPage(std), plaintext.Line(strings.Join(c.Set, " ")))
	}
	if err == nil && !report.OK {
		return term.ErrReported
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
	fmt.Fprintln(page.out, page.colours.Bold(plaintext.Line(title)))
	page.difference(d, "As recorded", "With "+settings)
	if r.Changed > 0 {
		fmt.Fprintf(page.out, "\n%d of its %s would have been answered differently.\n", r.Changed, term.Count(r.Commands, "command", "commands"))
	}
	fmt.Fprintf(page.out, "\nHow it ended, as recorded:\n")
	page.sections(r.Recorded[:1])
	fmt.Fprintf(page.out, "\nHow it would have ended, with %s:\n", settings)
	page.sections(r.Otherwise[:1])
	return page.out.Flush()
}
