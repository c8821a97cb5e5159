package store

import (
	"context"
	"errors"
)

// Scan calls visit with each of a lobby's entries after a sequence, until visit returns false or there are no more.
// With the lobby "" it visits every entry, marks too. On a cluster it can miss only what another process has stored
// since the last [Stream.Doubt].
func (s *Stream) Scan(ctx context.Context, lobby string, after Sequence, visit func(Entry) bool) error {
	var end Sequence // not known until a replica has said that it has no more
	for {
		page, more, err := s.page(ctx, lobby, after)
		if err == nil && len(page) == 0 && after < end {
			page, err = s.nextFromLeader(ctx, lobby, after)
		}
		if err != nil {
			return err
		}
		for _, entry := range page {
			after = entry.Sequence
			if !visit(entry) {
				return nil
			}
		}
		if !more && end == 0 && s.replicas != nil {
			end, err = s.endOf(ctx, lobby)
			if err != nil {
				return err
			}
		}
		if !more && after >= end {
			return nil
		}
	}
}

// endOf returns the sequence that a scan of a replicated stream must reach.
func (s *Stream) endOf(ctx context.Context, lobby string) (Sequence, error) {
	if lobby == "" {
		return s.endOfAll(ctx)
	}
	last, err := s.replicas.last(ctx, s.store.namespace.Log(lobby))
	if last == nil {
		return 0, err
	}
	s.replicas.saw(last.Sequence)
	return last.Sequence, nil
}

func (s *Stream) endOfAll(ctx context.Context) (Sequence, error) {
	floor, err := s.replicas.confirm(ctx)
	if err != nil && !errors.Is(err, ErrFull) {
		return 0, err
	}
	return whileBehind(ctx, func(ctx context.Context) (Sequence, error) {
		info, err := s.refresh(ctx)
		switch {
		case err != nil:
			return 0, err
		case Sequence(info.State.LastSeq) < floor:
			return 0, errBehind
		case info.State.Msgs == 0:
			return 0, nil
		}
		return Sequence(info.State.LastSeq), nil
	})
}

// nextFromLeader returns an entry that is known to be stored, and that a follower does not have yet.
func (s *Stream) nextFromLeader(ctx context.Context, lobby string, after Sequence) ([]Entry, error) {
	subject := s.store.namespace.Own("log.>")
	if lobby != "" {
		subject = s.store.namespace.Log(lobby)
	}
	next, err := s.store.awaitNext(ctx, s.name, subject, after)
	if err != nil {
		s.Doubt() // If the stream's last message was removed, a mark gives it an end again.
		return nil, err
	}
	s.replicas.saw(next.Sequence)
	return []Entry{next.entry()}, nil
}
