package projections

import (
	"cmp"
	"slices"

	"github.com/muster/muster/domain"
)

// Notification tells a viewer's UI which team a player is on. A repeat has the same Revision and Seq.
type Notification struct {
	Type     string          `json:"type"`
	Lobby    domain.LobbyID  `json:"lobby"`
	Revision domain.Revision `json:"revision"`
	Epoch    int             `json:"epoch"`
	// Seq counts a viewer's notifications from 1, for as long as they remain a member.
	Seq     uint64          `json:"seq"`
	Viewer  domain.PlayerID `json:"viewer"`
	Player  domain.PlayerID `json:"player"`
	Team    int             `json:"team"`
	IsLocal bool            `json:"is_local"`
}

// Notifications is the notifications view: one member's queue.
type Notifications struct {
	Epoch    int               `json:"epoch"`
	ReadyFor []domain.PlayerID `json:"ready_for"`
	Pending  []domain.PlayerID `json:"pending"`
	// Released has the newest notification about each player in ReadyFor, by Seq.
	Released []Notification `json:"released"`
}

// Notifications returns a member's queue, without what was released up to the revision after.
// The error is a not_a_member [domain.Refusal].
func (v *Views) Notifications(viewer domain.PlayerID, after domain.Revision) (Notifications, error) {
	f := &v.notifications
	view := Notifications{Epoch: v.lobby.Epoch, ReadyFor: []domain.PlayerID{}, Pending: []domain.PlayerID{}, Released: []Notification{}}
	q := f.queue(viewer)
	if q == nil {
		if f.position(viewer) < 0 {
			return Notifications{}, notAMember(viewer)
		}
		return view, nil
	}
	view.ReadyFor = make([]domain.PlayerID, 0, len(q.gates))
	released := make([]int, 0, len(q.releases)) // Positions sort much faster than whole notifications.
	for i, g := range q.gates {
		player := f.players[i].id
		if g.pending {
			view.Pending = append(view.Pending, player)
		}
		if g.ready {
			view.ReadyFor = append(view.ReadyFor, player)
		}
		if g.ready && i < len(q.releases) && q.releases[i].revision > after {
			released = append(released, i)
		}
	}
	slices.SortFunc(released, func(a, b int) int { return cmp.Compare(q.releases[a].seq, q.releases[b].seq) })
	view.Released = make([]Notification, len(released))
	for n, i := range released {
		view.Released[n] = q.releases[i].notification(v.id, view.Epoch, viewer, f.players[i].id)
	}
	return view, nil
}

// Viewers returns the members who have a queue, in join order: the connected humans who are not headless.
func (v *Views) Viewers() []domain.PlayerID {
	viewers := []domain.PlayerID{}
	for q := range v.notifications.viewers {
		viewers = append(viewers, q.viewer)
	}
	return viewers
}

func (r release) notification(lobby domain.LobbyID, epoch int, viewer, player domain.PlayerID) Notification {
	return Notification{
		Type: "team_changed", Lobby: lobby, Revision: r.revision, Epoch: epoch, Seq: r.seq,
		Viewer: viewer, Player: player, Team: r.team, IsLocal: viewer == player,
	}
}
