package main

import (
	"bufio"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/strictjson"
	"github.com/muster/muster/replay"
)

type timelineFilter struct {
	types    []string
	refusals bool
	from, to historyPoint
}

func (c *replayCommand) timelineFilter() (f timelineFilter, err error) {
	known := []string{domain.TickType}
	for _, command := range domain.Commands() {
		known = append(known, domain.CommandType(command))
	}
	for _, event := range domain.KnownEvents() {
		known = append(known, domain.EventType(event))
	}
	for _, name := range c.Type {
		if name = strings.ToLower(strings.TrimSpace(name)); !slices.Contains(known, name) {
			return f, usagef("--type %s is neither a command nor an event%s", strictjson.Quote(name), strictjson.Suggest(name, known))
		}
		f.types = append(f.types, name)
	}
	f.refusals = c.Refusals
	if f.from, err = parseWhen("--from", c.From); err == nil {
		f.to, err = parseWhen("--to", c.To)
	}
	return f, err
}

func (f timelineFilter) passes(r *domain.Record, created time.Time) bool {
	wanted := func(e domain.Event) bool { return slices.Contains(f.types, domain.EventType(e)) }
	return f.from.place(r, created) >= 0 && f.to.place(r, created) <= 0 && (!f.refusals || r.Error != nil) &&
		(f.types == nil || slices.Contains(f.types, r.Command.Type) || slices.ContainsFunc(r.Events, wanted))
}

// timeline tells the records that pass its filter.
type timeline struct {
	flags  *replayCommand
	filter timelineFilter
	source *historySource
	out    *bufio.Writer
	page   timelinePage
	shown  int
}

// timelineLobby is one lobby's place in a timeline.
type timelineLobby struct {
	replay.Playback
	created time.Time
	// before is the views as the last record left them, if that record's diff was shown.
	before *replay.Snapshot
}

func (c *replayCommand) newTimeline(term *terminal, source *historySource, filter timelineFilter) *timeline {
	out := bufio.NewWriterSize(term.out, 64<<10)
	return &timeline{flags: c, filter: filter, source: source, out: out, page: timelinePage{out: out, colours: paletteFor(term.out), many: c.All}}
}

func (c *replayCommand) printTimeline(term *terminal, source *historySource, history []replay.Entry, filter timelineFilter, whole bool) error {
	t := c.newTimeline(term, source, filter)
	var lobby timelineLobby
	for _, entry := range history {
		if err := t.add(&lobby, entry); err != nil {
			return err
		}
	}
	if !c.JSON && whole {
		t.page.ending(t.shown, len(history), lobby.Why("", time.Time{})[0].Title)
	}
	return t.out.Flush()
}

// streamTimeline tells records as they come: those of every lobby, or those of one that is still going on.
func (c *replayCommand) streamTimeline(term *terminal, source *historySource, filter timelineFilter) error {
	if c.Follow {
		if !source.isLive() {
			return usagef("--follow needs a lobby of the service, and %s is a file", source.name)
		}
		source.raw = source.service.follow()
	}
	if !isTerminal(term.out) {
		source.progress.showOn(term.err)
	}
	t := c.newTimeline(term, source, filter)
	err := eachLobby(term, source, func(lobby *timelineLobby, entry replay.Entry) error {
		err := t.add(lobby, entry)
		if err == nil && c.Follow {
			err = t.out.Flush()
		}
		return err
	})
	if err = errors.Join(err, t.out.Flush()); err != nil {
		return err
	}
	return source.finish(term)
}

func (t *timeline) add(lobby *timelineLobby, entry replay.Entry) error {
	r := entry.Record
	if r.Revision == 1 {
		lobby.created = r.At
	}
	passes, before := t.filter.passes(r, lobby.created), lobby.before
	if lobby.before = nil; passes && t.flags.Diff && before == nil {
		before = new(lobby.Snapshot())
	}
	moment, err := lobby.Apply(r)
	if err != nil || !passes {
		return err
	}
	story := moment.Story()
	if player := domain.PlayerID(t.flags.Player); player != "" && !slices.Contains(story.Players, t.source.alias(player)) {
		return nil
	}
	var changes []replay.Change
	if t.flags.Diff {
		lobby.before = new(lobby.Snapshot())
		changes = slices.DeleteFunc(replay.Diff(*before, *lobby.before), func(c replay.Change) bool {
			return t.flags.View != "" && c.View != t.flags.View
		})
	}
	if t.shown++; t.flags.JSON {
		return printJSON(t.out, timelineJSON(entry, moment, story, changes))
	}
	return t.page.record(r, lobby.created, story, changes)
}

// timelineJSON is the record with more fields, so a timeline in JSON is still a history.
func timelineJSON(entry replay.Entry, moment replay.Moment, story replay.Story, changes []replay.Change) []byte {
	line, _ := entry.Record.MarshalJSON() // It was read from JSON, or has been written as JSON before.
	line = jsonout.Value(append(line[:len(line)-1], `,"story":`...), story)
	line = jsonout.Value(append(line, `,"notifications":`...), moment.Output.Notifications)
	line = jsonout.Value(append(line, `,"analytics":`...), moment.Output.Analytics)
	if changes != nil {
		line = jsonout.Value(append(line, `,"diff":`...), changes)
	}
	return append(line, '}')
}
