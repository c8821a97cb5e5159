package owner

import (
	"errors"
	"fmt"
	"time"

	"github.com/muster/muster/bus/internal/reply"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/projections"
)

// state is a lobby as its records make it.
type state struct {
	rules     *domain.Lobby
	views     projections.Views
	catalog   *catalog.Catalog
	sequences []store.Sequence // of each revision
	last      store.Sequence   // of the lobby's subject: what the next append expects
	assumed   bool             // the log has not been read, in the belief that the id is new
	stalled   bool             // a timer is due that the store has no room for
}

func newState(id domain.LobbyID) *state { return &state{rules: domain.NewLobby(id)} }

func (s *state) created() bool { return len(s.sequences) > 0 }

// fold takes the lobby's next entry. The record is nil for one whose lobby has lost its beginning to age.
func (s *state) fold(entry store.Entry) (*domain.Record, projections.Output, error) {
	s.last = entry.Sequence
	record := new(domain.Record)
	err := record.UnmarshalJSON(entry.Data)
	if err == nil && !s.created() && record.Revision > 1 {
		return nil, projections.Output{}, nil
	}
	if record.Secret = entry.Secret; err == nil {
		err = s.rules.Apply(record)
	}
	if err != nil {
		return nil, projections.Output{}, fmt.Errorf("record %d (stream sequence %d) cannot be read: %w", len(s.sequences)+1, entry.Sequence, err)
	}
	return record, s.stored(record, entry.Sequence), nil
}

// stored takes a record that the rules have already folded.
func (s *state) stored(record *domain.Record, at store.Sequence) projections.Output {
	s.sequences, s.last, s.assumed = append(s.sequences, at), at, false
	return s.views.Apply(record)
}

// failure is a record that this release cannot read. It fails its own lobby and no other.
type failure struct {
	err   error
	until time.Time // when to look again
}

// load reads the lobby from the log, unless it is loaded, and publishes what subscribers have not had.
func (l *lobby) load() error {
	h := l.bucket.host
	switch {
	case l.state != nil && !l.state.assumed:
		return nil
	case l.failure != nil && h.Now().Before(l.failure.until):
		return l.failure.err
	}
	l.state = nil
	select {
	case h.loads <- struct{}{}:
		defer func() { <-h.loads }()
	case <-l.bucket.ctx.Done():
		return ErrMoved
	}
	s := newState(l.id)
	var unreadable error
	err := l.bucket.stream.Scan(l.bucket.ctx, string(l.id), 0, func(entry store.Entry) bool {
		record, output, err := s.fold(entry)
		if unreadable = err; record != nil && l.sent.following && record.Revision > l.sent.revision {
			l.publishRecord(record, entry.Data)
			l.publishOutput(output)
		}
		return err == nil
	})
	switch {
	case err != nil && l.bucket.ctx.Err() != nil:
		return ErrMoved
	case err != nil:
		return err
	case unreadable != nil:
		return l.fail(unreadable)
	}
	l.adopt(s)
	return nil
}

func (l *lobby) fail(cause error) error {
	h := l.bucket.host
	if l.failure == nil {
		h.Log.Error().Err(cause).Str("lobby", string(l.id)).Msg("gave up a lobby")
	}
	h.Index.Remove(l.id)
	l.exists = true
	code := domain.CodeLobbyDamaged
	if errors.Is(cause, domain.ErrNewer) { // A newer worker may yet take the lobby, so a retry can succeed.
		code = domain.CodeUnavailable
	}
	l.failure = &failure{err: reply.Refuse(code, "lobby %s has failed: %v", l.id, cause), until: h.Now().Add(failurePause)}
	return l.failure.err
}

// adopt makes s, which has every stored record, the lobby's state.
func (l *lobby) adopt(s *state) {
	l.state, l.failure, l.exists = s, nil, s.created()
	if !s.created() {
		l.sent = sent{following: true}
		l.bucket.host.Index.Remove(l.id)
		return
	}
	listing := s.views.Listing()
	l.bucket.host.Index.Replace(listing, humanMembers(s.views.Roster()))
	l.bucket.identify(l, listing.Code, s.sequences[0])
	if l.sent.following {
		l.publishViews(everyView)
	}
	l.sent.owed = l.sent.owed || listing.Phase != domain.PhaseClosed
	l.announce()
}

func humanMembers(roster projections.Roster) []domain.PlayerID {
	members := make([]domain.PlayerID, 0, len(roster.Players)+len(roster.Spectators))
	for _, p := range roster.Players {
		if !p.Bot {
			members = append(members, p.ID)
		}
	}
	for _, s := range roster.Spectators {
		members = append(members, s.ID)
	}
	return members
}
