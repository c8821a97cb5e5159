package projections

import (
	"slices"

	"github.com/muster/muster/domain"
)

type notificationsFold struct {
	players []subject // in join order
	queues  []*queue  // one for each human member
}

// subject is a player whom notifications are about.
type subject struct {
	id   domain.PlayerID
	team int
}

// queue holds one member's notifications. It is kept through a drop, so that seq goes on counting.
type queue struct {
	viewer   domain.PlayerID
	seq      uint64
	gates    []gate    // one for each of the fold's players, while viewing
	releases []release // the newest for each of the first so many gates
	viewing  bool
	everyone bool // whether the UI covers later joiners
	touched  bool // whether the present record may have something to release
}

type gate struct{ pending, ready bool }

type release struct {
	revision domain.Revision // 0 if there has been none
	seq      uint64
	team     int
}

// QueueChange is one thing that a record did to a viewer's notification about a player.
type QueueChange struct {
	Viewer, Player domain.PlayerID
	// Kind is "queued" when a notification becomes pending, "merged" when another change folds into a pending
	// one, and "released" or "dropped" when it stops being pending. One that is queued and neither is held.
	Kind string
}

type tracer func(QueueChange)

func (trace tracer) note(q *queue, player domain.PlayerID, kind string) {
	if trace != nil {
		trace(QueueChange{Viewer: q.viewer, Player: player, Kind: kind})
	}
}

func (f *notificationsFold) position(id domain.PlayerID) int {
	return slices.IndexFunc(f.players, func(s subject) bool { return s.id == id })
}

func (f *notificationsFold) queue(id domain.PlayerID) *queue {
	for _, q := range f.queues {
		if q.viewer == id {
			return q
		}
	}
	return nil
}

func (f *notificationsFold) viewers(yield func(*queue) bool) {
	for _, q := range f.queues {
		if q.viewing && !yield(q) {
			return
		}
	}
}

// apply reports whether any queue may have changed.
func (f *notificationsFold) apply(e domain.Event, trace tracer) bool {
	switch e := e.(type) {
	case domain.PlayerJoined:
		f.join(e, trace)
	case domain.PlayerLeft:
		f.leave(e.Player, trace)
	case domain.PlayerDisconnected:
		f.restart(f.queue(e.Player), false, trace)
	case domain.PlayerReconnected:
		f.restart(f.queue(e.Player), !e.Headless, trace)
	case domain.TeamChanged:
		if i := f.position(e.Player); i >= 0 {
			f.players[i].team = e.Team
			for q := range f.viewers {
				f.enqueue(q, i, trace)
			}
		}
	case domain.UIReadied:
		f.setReady(f.queue(e.Player), e.For, true)
	case domain.UIWasReset:
		f.setReady(f.queue(e.Player), e.For, false)
	case domain.Travelled, domain.LobbyClosed:
		for q := range f.viewers {
			f.erase(q, trace)
		}
	default:
		return false
	}
	return true
}

func (f *notificationsFold) join(e domain.PlayerJoined, trace tracer) {
	if e.Role != domain.RoleSpectator {
		f.players = append(f.players, subject{id: e.Player, team: domain.NoTeam})
		for q := range f.viewers {
			q.gates = append(q.gates, gate{ready: q.everyone})
		}
	}
	if !e.Bot {
		q := &queue{viewer: e.Player}
		f.queues = append(f.queues, q)
		f.restart(q, e.Connected && !e.Headless, trace)
	}
}

func (f *notificationsFold) leave(id domain.PlayerID, trace tracer) {
	f.restart(f.queue(id), false, trace)
	f.queues = slices.DeleteFunc(f.queues, func(q *queue) bool { return q.viewer == id })
	i := f.position(id)
	if i < 0 {
		return
	}
	f.players = slices.Delete(f.players, i, i+1)
	for q := range f.viewers {
		if q.gates[i].pending {
			trace.note(q, id, "dropped")
		}
		q.gates = slices.Delete(q.gates, i, i+1)
		if i < len(q.releases) {
			q.releases = slices.Delete(q.releases, i, i+1)
		}
	}
}

// restart erases a member's queue and, if they are viewing, fills it with every player who has a team.
func (f *notificationsFold) restart(q *queue, viewing bool, trace tracer) {
	if q == nil {
		return
	}
	f.erase(q, trace)
	q.viewing, q.gates = viewing, nil
	if !viewing {
		return
	}
	q.gates = make([]gate, len(f.players))
	for i, s := range f.players {
		if s.team != domain.NoTeam {
			f.enqueue(q, i, trace)
		}
	}
}

func (f *notificationsFold) erase(q *queue, trace tracer) {
	for i, g := range q.gates {
		if g.pending {
			trace.note(q, f.players[i].id, "dropped")
		}
	}
	clear(q.gates)
	q.everyone, q.releases = false, nil
}

func (f *notificationsFold) enqueue(q *queue, i int, trace tracer) {
	g, kind := &q.gates[i], "queued"
	if g.pending {
		kind = "merged"
	}
	trace.note(q, f.players[i].id, kind)
	g.pending, q.touched = true, q.touched || g.ready
}

func (f *notificationsFold) setReady(q *queue, players *[]domain.PlayerID, ready bool) {
	if q == nil || !q.viewing {
		return
	}
	q.touched = true
	if players == nil {
		q.everyone = ready
		for i := range q.gates {
			q.gates[i].ready = ready
		}
		return
	}
	for _, id := range *players {
		if i := f.position(id); i >= 0 {
			q.gates[i].ready = ready
		}
	}
}

// release returns the notifications that are pending and ready at the end of a record, and marks them as sent.
func (f *notificationsFold) release(r *domain.Record, epoch int, trace tracer) []Notification {
	var released []Notification
	for _, q := range f.queues {
		if !q.touched {
			continue
		}
		q.touched = false
		for i := range q.gates {
			if g, s := &q.gates[i], f.players[i]; g.pending && g.ready {
				q.releases = append(q.releases, make([]release, len(q.gates)-len(q.releases))...)
				q.seq++
				g.pending, q.releases[i] = false, release{revision: r.Revision, seq: q.seq, team: s.team}
				released = append(released, q.releases[i].notification(r.Lobby, epoch, q.viewer, s.id))
				trace.note(q, s.id, "released")
			}
		}
	}
	return released
}
