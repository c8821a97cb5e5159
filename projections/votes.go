package projections

import (
	"slices"
	"time"

	"github.com/muster/muster/domain"
)

// Votes is the votes view. It counts the answers, and does not say who gave which.
type Votes struct {
	// Running has the votes in the order of their calls.
	Running []Vote `json:"running"`
	// Last is the vote that ended last, or nil.
	Last *Vote `json:"last"`
}

// Vote is a [domain.VoteCalled] with its answers so far.
type Vote struct {
	Vote     int               `json:"vote"`
	Kind     string            `json:"kind"`
	Player   domain.PlayerID   `json:"player"`
	Target   *domain.PlayerID  `json:"target"`
	Voters   []domain.PlayerID `json:"voters"`
	Needed   int               `json:"needed"`
	Deadline time.Time         `json:"deadline"`
	Agreed   int               `json:"agreed"`
	Opposed  int               `json:"opposed"`
	// Passed is nil while the vote runs.
	Passed *bool `json:"passed,omitzero"`
}

type votesFold struct {
	running []tally
	ended   []tally // the last among all and the last of each team, oldest first
}

type tally struct {
	view   Vote
	team   int // NoTeam for a vote among all
	agreed []domain.PlayerID
}

func (f *votesFold) index(number int) int {
	return slices.IndexFunc(f.running, func(t tally) bool { return t.view.Vote == number })
}

func (f *votesFold) apply(e domain.Event) bool {
	switch e := e.(type) {
	case domain.VoteCalled:
		view := Vote{Vote: e.Vote, Kind: e.Kind, Player: e.Player, Target: e.Target, Voters: orEmpty(e.Voters), Needed: e.Needed, Deadline: e.Deadline}
		f.running = append(f.running, tally{view: view, team: e.Team, agreed: []domain.PlayerID{e.Player}})
	case domain.VoteCast:
		if i := f.index(e.Vote); i >= 0 && e.Agree {
			f.running[i].agreed = append(f.running[i].agreed, e.Player)
		} else if i >= 0 {
			f.running[i].view.Opposed++
		}
	case domain.VoteEnded:
		if i := f.index(e.Vote); i >= 0 {
			f.end(i, e.Passed)
		}
	case domain.PlayerLeft:
		for i := range f.running {
			f.running[i].agreed = without(f.running[i].agreed, e.Player)
		}
		return len(f.running) > 0
	case domain.TeamsSwapped:
		for t := range f.tallies {
			t.team = e.Swap(t.team)
		}
		return f.used()
	case domain.LobbyClosed:
		for len(f.running) > 0 {
			f.end(0, false)
		}
		return f.used()
	default:
		return false
	}
	return true
}

func (f *votesFold) end(i int, passed bool) {
	t := f.running[i]
	t.view.Passed = &passed
	f.running = slices.Delete(f.running, i, i+1)
	f.ended = append(slices.DeleteFunc(f.ended, func(earlier tally) bool { return earlier.team == t.team }), t)
}

// tallies yields the votes that have ended, and then those that run.
func (f *votesFold) tallies(yield func(*tally) bool) {
	for _, list := range [][]tally{f.ended, f.running} {
		for i := range list {
			if !yield(&list[i]) {
				return
			}
		}
	}
}

// used reports whether a vote was ever called.
func (f *votesFold) used() bool { return len(f.running)+len(f.ended) > 0 }

// differsByTeam reports whether the view has a vote that only one team sees.
func (f *votesFold) differsByTeam() bool {
	for t := range f.tallies {
		if t.team != domain.NoTeam {
			return true
		}
	}
	return false
}

func (v *Views) votesSeenBy(viewer eyes) Votes {
	view := Votes{Running: []Vote{}}
	for t := range v.votes.tallies {
		shown := t.view
		shown.Agreed = len(t.agreed)
		switch {
		case !viewer.seesVoteOf(t.team):
		case shown.Passed == nil:
			view.Running = append(view.Running, shown)
		default:
			view.Last = &shown
		}
	}
	return view
}
