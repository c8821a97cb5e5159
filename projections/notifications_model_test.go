package projections_test

import (
	"cmp"
	"slices"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

// queueModel is the rules of notifications, written with maps and no thought for cost.
type queueModel struct {
	epoch   int
	players []domain.PlayerID
	teams   map[domain.PlayerID]int
	members map[domain.PlayerID]*modelMember
}

type modelMember struct {
	viewer, everyone bool
	seq              uint64
	pending, ready   map[domain.PlayerID]bool
	released         map[domain.PlayerID]projections.Notification
}

func newQueueModel() *queueModel {
	return &queueModel{teams: map[domain.PlayerID]int{}, members: map[domain.PlayerID]*modelMember{}}
}

func (m *modelMember) erase() {
	m.pending, m.ready, m.everyone = map[domain.PlayerID]bool{}, map[domain.PlayerID]bool{}, false
	m.released = map[domain.PlayerID]projections.Notification{}
}

func (q *queueModel) arrive(id domain.PlayerID, viewer bool) {
	m := q.members[id]
	m.erase()
	m.viewer = viewer
	for _, player := range q.players {
		m.pending[player] = viewer && q.teams[player] != domain.NoTeam
	}
}

func (q *queueModel) setReady(viewer domain.PlayerID, players *[]domain.PlayerID, ready bool) {
	m := q.members[viewer]
	if players == nil {
		m.everyone, players = ready, &q.players
	}
	for _, player := range *players {
		m.ready[player] = ready
	}
}

func (q *queueModel) apply(e domain.Event) {
	switch e := e.(type) {
	case domain.PlayerJoined:
		if e.Role == domain.RolePlayer {
			q.players, q.teams[e.Player] = append(q.players, e.Player), domain.NoTeam
			for _, m := range q.members {
				m.ready[e.Player] = m.everyone
			}
		}
		q.members[e.Player] = &modelMember{}
		q.arrive(e.Player, e.Connected && !e.Bot && !e.Headless)
	case domain.PlayerReconnected:
		q.arrive(e.Player, !e.Headless)
	case domain.PlayerDisconnected:
		q.arrive(e.Player, false)
	case domain.PlayerLeft:
		q.players = slices.DeleteFunc(q.players, func(id domain.PlayerID) bool { return id == e.Player })
		delete(q.members, e.Player)
		for _, m := range q.members {
			delete(m.pending, e.Player)
			delete(m.ready, e.Player)
			delete(m.released, e.Player)
		}
	case domain.TeamChanged:
		q.teams[e.Player] = e.Team
		for _, m := range q.members {
			m.pending[e.Player] = m.viewer
		}
	case domain.UIReadied:
		q.setReady(e.Player, e.For, true)
	case domain.UIWasReset:
		q.setReady(e.Player, e.For, false)
	case domain.Travelled, domain.LobbyClosed:
		if travelled, ok := e.(domain.Travelled); ok {
			q.epoch = travelled.Epoch
		}
		for _, m := range q.members {
			m.erase()
		}
	}
}

// fold returns what the record releases to each viewer.
func (q *queueModel) fold(r *domain.Record) map[domain.PlayerID][]projections.Notification {
	for _, e := range r.Events {
		q.apply(e)
	}
	released := map[domain.PlayerID][]projections.Notification{}
	for viewer, m := range q.members {
		for _, player := range q.players {
			if m.pending[player] && m.ready[player] {
				m.seq++
				m.pending[player], m.released[player] = false, projections.Notification{
					Type: "team_changed", Lobby: r.Lobby, Revision: r.Revision, Epoch: q.epoch, Seq: m.seq,
					Viewer: viewer, Player: player, Team: q.teams[player], IsLocal: viewer == player,
				}
				released[viewer] = append(released[viewer], m.released[player])
			}
		}
	}
	return released
}

func (q *queueModel) view(viewer domain.PlayerID) projections.Notifications {
	m := q.members[viewer]
	view := projections.Notifications{
		Epoch: q.epoch, ReadyFor: []domain.PlayerID{}, Pending: []domain.PlayerID{}, Released: []projections.Notification{},
	}
	for _, player := range q.players {
		if m.pending[player] {
			view.Pending = append(view.Pending, player)
		}
		if m.ready[player] {
			view.ReadyFor = append(view.ReadyFor, player)
		}
		if n, ok := m.released[player]; ok && m.ready[player] {
			view.Released = append(view.Released, n)
		}
	}
	slices.SortFunc(view.Released, func(a, b projections.Notification) int { return cmp.Compare(a.Seq, b.Seq) })
	return view
}
