package recovery

import (
	"errors"
	"fmt"
	"time"

	"github.com/muster/muster/bus/internal/directory"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

// State is a lobby as its stored records make it.
type State struct {
	Rules *domain.Lobby
	Views *projections.Views
	// Sequences holds the sequence of each revision.
	Sequences []store.Sequence
	// Last is the last sequence on the lobby's subject, which the next append expects.
	Last store.Sequence
	// FirstStored is when the first record was stored, if that was read from the log.
	FirstStored time.Time
	// StageSince is when the lobby entered its stage.
	StageSince time.Time

	members directory.Members
	remnant *remnant
	packed  *packedFolds
}

// remnant describes the stored records of a lobby that has lost its first.
type remnant struct {
	at, stored time.Time // of the earliest that is left
	closed     bool
}

// ErrUnreadable marks a lobby that this release cannot rebuild from its records. Reading them again does not help.
var ErrUnreadable = errors.New("cannot be read")

// NewState returns a lobby that has no records.
func NewState(id domain.LobbyID) *State {
	return &State{Rules: domain.NewLobby(id), Views: new(projections.Views)}
}

// Created reports whether the lobby has its first record.
func (s *State) Created() bool { return len(s.Sequences) > 0 }

// Add takes a stored record that Rules already has, and returns what it gives subscribers.
func (s *State) Add(record *domain.Record, at store.Sequence) projections.Output {
	s.Sequences, s.Last = append(s.Sequences, at), at
	s.members.Apply(record.Events)
	stage := s.Views.Stage()
	output := s.Views.Apply(record)
	if s.Views.Stage() != stage || record.Revision == 1 {
		s.StageSince = record.At
	}
	return output
}

// Entry returns what the directory keeps of the lobby.
func (s *State) Entry() directory.Lobby {
	return directory.Lobby{Listing: s.Views.Listing(), Members: s.members, AdmitsLate: s.Views.AdmitsLate()}
}

// Fold takes the lobby's next entry. The record is nil if the lobby has lost its first record.
// Every error is [ErrUnreadable], and also [domain.ErrNewer] if a later release wrote the record.
func (s *State) Fold(entry store.Entry) (record *domain.Record, out projections.Output, err error) {
	revision := len(s.Sequences) + 1
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("folding it panicked: %v", fault)
		}
		if err != nil {
			record, err = nil, fmt.Errorf("record %d (stream sequence %d) %w: %w", revision, entry.Sequence, ErrUnreadable, err)
		}
	}()
	s.Last, record = entry.Sequence, new(domain.Record)
	err = record.UnmarshalJSON(entry.Data)
	switch {
	case err != nil:
		return nil, out, err
	case !s.Created() && record.Revision > 1:
		if s.remnant == nil || s.remnant.closed {
			s.remnant = &remnant{at: record.At, stored: entry.Stored}
		}
		s.remnant.closed = record.Closes()
		return nil, out, nil
	case record.Rules > domain.RulesVersion:
		return nil, out, fmt.Errorf("it has rules %d, %w: this one decides by rules %d", record.Rules, domain.ErrNewer, domain.RulesVersion)
	case !s.Created():
		s.FirstStored = entry.Stored
	}
	record.Secret = entry.Secret
	if err := s.Rules.Apply(record); err != nil {
		return nil, out, err
	}
	return record, s.Add(record, entry.Sequence), nil
}
