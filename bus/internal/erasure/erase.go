package erasure

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/names"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/internal/protocol/personal"
)

// entryBytes is about the most that an entry holds. A player with many lobbies takes several.
const entryBytes = 128 << 10

// StandIn returns the stand-in of a player who has been erased before, or "".
func (l *List) StandIn(id domain.PlayerID) domain.PlayerID {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for standIn, p := range l.people {
		if p.is(string(id)) {
			return domain.PlayerID(standIn)
		}
	}
	return ""
}

// Erase masks a player in those of the given lobbies that mention them, and returns the stand-in. It takes effect in
// this process, and in others at their next [List.Refresh]. If it fails, a second call goes on where it stopped.
// known gives the sequences of a lobby's first records.
func (l *List) Erase(ctx context.Context, id domain.PlayerID, lobbies []domain.LobbyID, known func(domain.LobbyID) []store.Sequence) (domain.PlayerID, error) {
	p, err := l.register(ctx, id)
	if err != nil {
		return "", err
	}
	e, size := entry{Person: p}, 0
	for i, lobby := range lobbies {
		found, err := l.study(ctx, p, lobby, known(lobby))
		if err != nil {
			return "", err
		}
		if found != nil {
			e.Lobbies, size = append(e.Lobbies, *found), size+len(jsonout.Value(nil, found))
		}
		if size > entryBytes || size > 0 && i == len(lobbies)-1 {
			if err := l.append(ctx, func() *entry { return &e }); err != nil {
				return "", err
			}
			e.Lobbies, size = nil, 0
		}
	}
	if err := l.planScrubbing(ctx); err != nil {
		return "", err
	}
	return domain.PlayerID(p.standIn()), l.store.NoteKeys(ctx)
}

// register returns the person with this id, whom it first adds to the list if they are not on it.
func (l *List) register(ctx context.Context, id domain.PlayerID) (person, error) {
	err := l.append(ctx, func() *entry {
		if l.StandIn(id) != "" {
			return nil
		}
		p := person{Salt: rand.Text()}
		p.ID = p.fingerprint(string(id))
		return &entry{Person: p}
	})
	standIn := l.StandIn(id)
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.people[string(standIn)], err
}

// append stores and enforces the entry that next returns, if any. It asks again if another worker stored one first.
func (l *List) append(ctx context.Context, next func() *entry) error {
	for {
		if err := l.Confirm(ctx); err != nil {
			return err
		}
		number, e := l.Count()+1, next()
		if e == nil {
			return nil
		}
		err := l.swap(ctx, entryKey(number), e, 0)
		if err == nil {
			return l.enforce(ctx, number, *e)
		}
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}

// study reads a lobby's records for what its mask needs. It returns nil if they do not mention the person, as when
// they are masked already. Of a damaged lobby it reads what can be read.
func (l *List) study(ctx context.Context, p person, id domain.LobbyID, known []store.Sequence) (*Lobby, error) {
	lobby, mentioned := Lobby{ID: id}, false
	look := personal.Replace(func(part personal.Part) string {
		mentioned = mentioned || p.is(part.Text) && part.Kind != personal.Name
		if part.Kind == personal.Name && p.is(string(part.Owner)) {
			if name := p.fingerprint(names.Clean(part.Text, string(part.Owner))); !slices.Contains(lobby.Names, name) {
				lobby.Names = append(lobby.Names, name)
			}
		}
		return part.Text
	})
	stream := l.store.StreamOf(protocol.Bucket(string(id)))
	stream.InvalidateEnd()
	var last domain.Revision
	partial := false
	err := stream.ScanKnown(ctx, string(id), known, func(stored store.Entry) bool {
		look.Record(stored.Data)
		if !stored.IsLobby() {
			lobby.Until, lobby.Through = stored.Stored, 0 // For a last record that cannot be read.
			var record struct {
				Revision domain.Revision `json:"revision"`
				At       time.Time       `json:"at"`
			}
			if json.Unmarshal(stored.Data, &record) == nil {
				lobby.Until, lobby.Through = record.At, record.Revision
			}
			return true
		}
		lobby.DraftsPlayers = lobby.DraftsPlayers || bytes.Contains(stored.Data, []byte(`"of":"players"`))
		var record domain.Record
		_ = record.UnmarshalJSON(stored.Data) // One that cannot be read has no time to give.
		partial, last = record.Revision != 1 && (partial || record.Revision != last+1), record.Revision
		if partial && record.At.After(lobby.PartialUntil) {
			lobby.PartialUntil, lobby.DraftsPlayers = record.At, true
		}
		created, _ := record.Created()
		for _, at := range []time.Time{record.At, created.ExpiresAt} {
			if at.After(lobby.Until) {
				lobby.Until = at
			}
		}
		return true
	})
	if errors.Is(err, store.ErrUnreadable) {
		err = nil
	}
	if err != nil || !mentioned {
		return nil, err
	}
	return &lobby, nil
}
