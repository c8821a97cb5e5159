package recovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/muster/muster/bus/internal/directory"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

// State is a lobby as its stored records make it.
type State struct {
	Rules   *domain.Lobby
	Views   projections.Views
	members directory.Members
	// Sequences holds the sequence of each revision.
	Sequences []store.Sequence
	// Last is the last sequence on the lobby's subject, which the next append expects.
	Last store.Sequence
}

// ErrUnreadable marks a lobby that this release cannot rebuild from its records. Reading them again does not help.
var ErrUnreadable = errors.New("cannot be read")

// NewState returns a lobby that has no records.
func NewState(id domain.LobbyID) *State { return &State{Rules: domain.NewLobby(id)} }

// Created reports whether the lobby has its first record.
func (s *State) Created() bool { return len(s.Sequences) > 0 }

// Add takes a stored record that Rules already has, and returns what it gives subscribers.
func (s *State) Add(record *domain.Record, at store.Sequence) projections.Output {
	s.Sequences, s.Last = append(s.Sequences, at), at
	s.members.Apply(record.Events)
	return s.Views.Apply(record)
}

// Entry returns what the directory keeps of the lobby.
func (s *State) Entry() directory.Lobby {
	return directory.Lobby{Listing: s.Views.Listing(), Members: s.members}
}

// Fold takes the lobby's next entry. The record is nil if the lobby's first records have aged out.
// Every error is [ErrUnreadable], and also [domain.ErrNewer] if a later release wrote the record.
func (s *State) Fold(entry store.Entry) (*domain.Record, projections.Output, error) {
	s.Last = entry.Sequence
	record := new(domain.Record)
	err := record.UnmarshalJSON(entry.Data)
	switch {
	case err != nil:
	case !s.Created() && record.Revision > 1:
		return nil, projections.Output{}, nil
	case record.Rules > domain.RulesVersion:
		err = fmt.Errorf("it has rules %d, %w: this one decides by rules %d", record.Rules, domain.ErrNewer, domain.RulesVersion)
	default:
		record.Secret = entry.Secret
		err = s.Rules.Apply(record)
	}
	if err != nil {
		return nil, projections.Output{}, fmt.Errorf("record %d (stream sequence %d) %w: %w", len(s.Sequences)+1, entry.Sequence, ErrUnreadable, err)
	}
	return record, s.Add(record, entry.Sequence), nil
}

// Load reads one lobby from the log. If visit is not nil, it is given each record with its JSON and its output.
func Load(ctx context.Context, stream *store.Stream, id domain.LobbyID, visit func(*domain.Record, []byte, projections.Output)) (*State, error) {
	s := NewState(id)
	var unreadable error
	err := stream.Scan(ctx, string(id), 0, func(entry store.Entry) bool {
		record, output, err := s.Fold(entry)
		if record != nil && visit != nil {
			visit(record, entry.Data, output)
		}
		unreadable = err
		return err == nil
	})
	return s, cmp.Or(err, unreadable)
}
