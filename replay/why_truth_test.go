package replay_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
	"github.com/muster/muster/replay"
)

// In random games, every explanation is checked against the records by code that shares nothing with it. A sentence
// with "never", "since" or "because" that no claim covers fails the test, so a new one cannot go unchecked.
func TestEveryNeverSinceAndBecauseIsTrueOfTheRecords(t *testing.T) {
	asserts, checked := regexp.MustCompile(`\b(never|since|because)\b`), make([]int, len(claims))
	for seed := range games(30) {
		var p replay.Playback
		var facts evidence
		for i, entry := range randomLobby(t, seed).history() {
			if _, err := p.Apply(entry.Record); err != nil {
				t.Fatal(err)
			}
			facts.add(entry.Record, p.Views())
			facts.asked = []domain.PlayerID{"ana", "bo", "cy"}[i%3]
			for _, section := range p.Why(facts.asked, entry.Record.At.Add(time.Duration(i%2)*time.Second)) {
				for _, line := range append([]string{section.Title}, section.Sentences...) {
					unchecked, err := facts.check(line, checked)
					if err != nil || asserts.MatchString(unchecked) {
						t.Fatalf("seed %d, revision %d, about %s: %v\n%s\nunchecked: %s", seed, i+1, facts.asked, err, line, unchecked)
					}
				}
			}
		}
	}
	if made := len(slices.DeleteFunc(checked, func(n int) bool { return n == 0 })); made < len(claims)*2/3 && !testing.Short() {
		t.Errorf("the games made only %d of the %d claims", made, len(claims))
	}
}

// evidence is a history so far, with what the views showed after each record.
type evidence struct {
	records []*domain.Record
	shown   []shown
	asked   domain.PlayerID
	// subject is whom "they" means in the line being checked.
	subject domain.PlayerID
}

type shown struct {
	settings domain.Settings
	waits    []projections.Wait
	roster   projections.Roster
	match    projections.Match
	pending  map[domain.PlayerID][]domain.PlayerID
}

func (f *evidence) add(r *domain.Record, views *projections.Views) {
	now := shown{
		settings: views.Lobby().Settings, waits: views.Countdown(r.At).WaitingFor,
		roster: views.Roster(), match: views.Match(), pending: map[domain.PlayerID][]domain.PlayerID{},
	}
	for _, viewer := range views.Viewers() {
		queue, _ := views.Notifications(viewer, r.Revision)
		now.pending[viewer] = queue.Pending
	}
	if r.Closes() && len(f.shown) > 0 { // A closed lobby is explained as its close found it.
		last := f.shown[len(f.shown)-1]
		now.waits, now.pending = last.waits, last.pending
	}
	f.records, f.shown = append(f.records, r), append(f.shown, now)
}

// check returns a line with the claims that it makes blanked out.
func (f *evidence) check(line string, checked []int) (string, error) {
	f.subject = f.asked
	rest := []byte(line)
	for i, claim := range claims {
		for _, match := range claim.pattern.FindAllStringSubmatch(line, -1) {
			checked[i]++
			if !claim.holds(f, match[1:]) {
				return "", fmt.Errorf("%q is false", match[0])
			}
			copy(rest[strings.Index(line, match[0]):], strings.Repeat("_", len(match[0])))
		}
	}
	return string(rest), nil
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func (f *evidence) now() shown { return f.shown[len(f.shown)-1] }

// at returns the record of a revision.
func (f *evidence) at(revision string) []*domain.Record {
	return f.records[number(revision)-1 : number(revision)]
}

// after returns the records that follow a revision.
func (f *evidence) after(revision string) []*domain.Record { return f.records[number(revision):] }

// heldSince reports whether something has been true from a revision until now.
func (f *evidence) heldSince(revision string, holds func(shown) bool) bool {
	return !slices.ContainsFunc(f.shown[number(revision)-1:], func(s shown) bool { return !holds(s) })
}

// has reports whether any of the records has an event of type E that matches.
func has[E domain.Event](records []*domain.Record, matches func(E) bool) bool {
	for _, r := range records {
		for _, event := range r.Events {
			if e, ok := event.(E); ok && (matches == nil || matches(e)) {
				return true
			}
		}
	}
	return false
}

func (f *evidence) readied(records []*domain.Record) bool {
	return has(records, func(e domain.ReadyChanged) bool { return e.Player == f.subject && e.Ready })
}

// uiReadied reports whether the asked player's UI became ready for a player or, with "", for anyone.
func (f *evidence) uiReadied(records []*domain.Record, player domain.PlayerID) bool {
	return has(records, func(e domain.UIReadied) bool {
		return e.Player == f.asked && (player == "" || e.For == nil || slices.Contains(*e.For, player))
	})
}

func (f *evidence) lastJoin(id domain.PlayerID) string {
	for _, r := range slices.Backward(f.records) {
		if has([]*domain.Record{r}, func(e domain.PlayerJoined) bool { return e.Player == id }) {
			return fmt.Sprint(r.Revision)
		}
	}
	return "0"
}

func (s shown) player(id domain.PlayerID) projections.Player {
	if i := slices.IndexFunc(s.roster.Players, func(p projections.Player) bool { return p.ID == id }); i >= 0 {
		return s.roster.Players[i]
	}
	return projections.Player{Team: domain.NoTeam}
}
