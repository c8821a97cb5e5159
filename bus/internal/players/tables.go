package players

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/protocol/personal"
)

// Stay is the time that a player spent in a lobby, from a join to the leave or the close after it.
type Stay struct {
	Lobby    domain.LobbyID
	Player   domain.PlayerID
	Joined   time.Time
	Sequence store.Sequence // of the join
	Left     time.Time      // zero while it lasts
	Reason   string
}

// NewestFirst orders stays for sorting.
func NewestFirst(a, b Stay) int {
	return cmp.Or(b.Joined.Compare(a.Joined), cmp.Compare(b.Sequence, a.Sequence), cmp.Compare(b.Lobby, a.Lobby))
}

// stay is a [Stay] in less memory. Its times are Unix milliseconds.
type stay struct {
	player       domain.PlayerID
	joined, left int64
	sequence     store.Sequence
	reason       unique.Handle[string] // the zero value while it lasts
}

func (s *stay) lasts() bool { return s.reason == unique.Handle[string]{} }

func (s *stay) end(at time.Time, reason string) {
	s.left, s.reason = at.UnixMilli(), unique.Make(reason)
}

type lobby struct {
	id     domain.LobbyID
	stream int
	last   store.Sequence
	steps  []byte // from the sequence of each record to the next, as varints
	stays  []stay // each member's latest
	// mentions has a sorted hash of each text in its records that could be a player's id.
	mentions []uint32
}

// tables is what the index holds.
type tables struct {
	lobbies  map[domain.LobbyID]*lobby
	byPlayer map[domain.PlayerID][]*lobby
}

func newTables() tables {
	return tables{lobbies: map[domain.LobbyID]*lobby{}, byPlayer: map[domain.PlayerID][]*lobby{}}
}

var seed = maphash.MakeSeed()

func hash(text string) uint32 { return uint32(maphash.String(seed, text)) }

// add takes the next record of a stream.
func (t tables) add(stream int, entry store.Entry) {
	l := t.lobbies[domain.LobbyID(entry.Key)]
	if l == nil {
		l = &lobby{id: domain.LobbyID(strings.Clone(entry.Key)), stream: stream}
		t.lobbies[l.id] = l
	}
	l.steps, l.last = binary.AppendUvarint(l.steps, uint64(entry.Sequence-l.last)), entry.Sequence
	personal.Replace(l.mention).Record(entry.Data)

	changesMembers := slices.ContainsFunc([]string{`"player_joined"`, `"player_left"`, `"lobby_closed"`}, func(event string) bool {
		return bytes.Contains(entry.Data, []byte(event))
	})
	var record domain.Record
	if changesMembers && entry.IsLobby() && record.UnmarshalJSON(entry.Data) == nil {
		t.fold(l, &record, entry.Sequence)
	}
}

func (l *lobby) mention(part personal.Part) string {
	switch part.Kind {
	case personal.CommandID, personal.Loadout, personal.Name: // These go with an id in the same lobby.
	default:
		if at, found := slices.BinarySearch(l.mentions, hash(part.Text)); !found {
			l.mentions = slices.Insert(l.mentions, at, hash(part.Text))
		}
	}
	return part.Text
}

func (t tables) fold(l *lobby, record *domain.Record, at store.Sequence) {
	find := func(id domain.PlayerID) int {
		return slices.IndexFunc(l.stays, func(s stay) bool { return s.player == id })
	}
	var left []domain.PlayerID
	for _, event := range record.Events {
		switch e := event.(type) {
		case domain.PlayerJoined:
			joined := stay{player: e.Player, joined: record.At.UnixMilli(), sequence: at}
			switch i := find(e.Player); {
			case e.Bot:
			case i < 0:
				l.stays, t.byPlayer[e.Player] = append(l.stays, joined), append(t.byPlayer[e.Player], l)
			case slices.Contains(left, e.Player): // A change of role is a leave and a join in one record.
				l.stays[i].reason = unique.Handle[string]{}
			default:
				l.stays[i] = joined
			}
		case domain.PlayerLeft:
			if i := find(e.Player); i >= 0 {
				l.stays[i].end(record.At, e.Reason)
				left = append(left, e.Player)
			}
		case domain.LobbyClosed:
			for i := range l.stays {
				if l.stays[i].lasts() {
					l.stays[i].end(record.At, e.Reason)
				}
			}
		}
	}
}

// forget drops the lobbies whose records have all aged out. firsts has the first sequence of each stream.
func (t tables) forget(firsts []store.Sequence) {
	isGone := func(l *lobby) bool { return l.last < firsts[l.stream] }
	for id, l := range t.lobbies {
		if isGone(l) {
			delete(t.lobbies, id)
		}
	}
	for player, lobbies := range t.byPlayer {
		t.byPlayer[player] = slices.DeleteFunc(lobbies, isGone)
		if len(t.byPlayer[player]) == 0 {
			delete(t.byPlayer, player)
		}
	}
}

func (l *lobby) public(s stay) Stay {
	out := Stay{Lobby: l.id, Player: s.player, Joined: time.UnixMilli(s.joined).UTC(), Sequence: s.sequence}
	if !s.lasts() {
		out.Left, out.Reason = time.UnixMilli(s.left).UTC(), s.reason.Value()
	}
	return out
}
