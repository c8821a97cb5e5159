package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/muster/muster/cmd/muster/internal/cli/term"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/strictjson"
	"github.com/muster/muster/replay"
)

// point is a revision or a time in a lobby's history. The zero value is none.
type point struct {
	revision domain.Revision
	// timeIn gives the time in a lobby that was created at the given one.
	timeIn func(created time.Time) time.Time
}

func parseWhen(flag, text string) (point, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return point{}, nil
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil && n > 0 {
		return point{revision: domain.Revision(n)}, nil
	} else if err == nil {
		return point{}, term.Usagef("%s 0: revisions count from 1", flag)
	}
	if offset, err := time.ParseDuration(text); err == nil && offset >= 0 {
		return point{timeIn: func(created time.Time) time.Time { return created.Add(offset) }}, nil
	}
	if t, ok := parseDate(text); ok {
		return point{timeIn: func(time.Time) time.Time { return t }}, nil
	}
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		if t, err := time.Parse(layout, strings.TrimSuffix(strings.ToUpper(text), "Z")); err == nil {
			return point{timeIn: func(created time.Time) time.Time { return nearestClock(t, created) }}, nil
		}
	}
	return point{}, term.Usagef("%s %s is not a revision (7), a time (2026-01-05T18:00:05Z or 18:00:05) or an offset (+90s)",
		flag, strictjson.Quote(text))
}

// nearestClock gives a time of day its date: the lobby's first, or the next if the lobby ran past midnight.
func nearestClock(clock, created time.Time) time.Time {
	const day = 24 * time.Hour
	t := created.Truncate(day).Add(clock.Sub(clock.Truncate(day)))
	if created.Sub(t) > day/2 {
		return t.Add(day)
	}
	return t
}

func (p point) isZero() bool { return p.revision == 0 && p.timeIn == nil }

// compare says whether a record is before the point (-1), at it or with no point given (0), or after it (1).
func (p point) compare(r *domain.Record, created time.Time) int {
	switch {
	case p.timeIn != nil:
		return r.At.Compare(p.timeIn(created))
	case p.revision != 0:
		return cmp.Compare(r.Revision, p.revision)
	}
	return 0
}

// cut returns the history up to the last record at or before the point.
func (p point) cut(history []replay.Entry) ([]replay.Entry, error) {
	first := history[0].Record
	end := slices.IndexFunc(history, func(e replay.Entry) bool { return p.compare(e.Record, first.At) > 0 })
	switch {
	case p.revision > domain.Revision(len(history)):
		return nil, fmt.Errorf("lobby %s has no revision %d: its history ends at revision %d", first.Lobby, p.revision, len(history))
	case end == 0:
		return nil, fmt.Errorf("lobby %s did not exist yet at %s: it was created at %s",
			first.Lobby, p.timeIn(first.At).UTC().Format(time.RFC3339Nano), first.At.Format(time.RFC3339Nano))
	case end > 0:
		return history[:end], nil
	}
	return history, nil
}

// moment returns the time that an explanation is for: the point's, or else now for the end of a live lobby.
func (p point) moment(history []replay.Entry, live bool) time.Time {
	switch {
	case p.timeIn != nil:
		return p.timeIn(history[0].Record.At)
	case p.isZero() && live:
		return time.Now()
	}
	return history[len(history)-1].Record.At
}

// parseDate reads a date, which may have a time of day. Without a zone it is in UTC.
func parseDate(text string) (time.Time, bool) {
	stamp := strings.ToUpper(strings.Replace(text, " ", "T", 1))
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, stamp); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
