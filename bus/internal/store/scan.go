package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// ErrUnreadable means that the engine counts more records of a lobby than it can read. It skips a record whose
// checksum is wrong, and says nothing.
var ErrUnreadable = errors.New("a stored record is damaged")

// Scan calls visit with each of a lobby's entries after a sequence, until visit returns false or there are no more.
// With the lobby "" it visits every entry, marks too. On a cluster it can miss only what another process has stored
// since the last [Stream.InvalidateEnd]. A scan of the whole of one lobby ends with [ErrUnreadable] if it missed a record.
func (s *Stream) Scan(ctx context.Context, lobby string, after Sequence, visit func(Entry) bool) error {
	return s.ScanStored(ctx, lobby, after, func(entry Entry) bool {
		entry.Data = s.store.masked(entry.Data)
		return visit(entry)
	})
}

// ScanStored is [Stream.Scan] without the mask of [Store.MaskWith].
func (s *Stream) ScanStored(ctx context.Context, lobby string, after Sequence, visit func(Entry) bool) error {
	if err := s.store.lossSeen(); err != nil {
		return err
	}
	if lobby == "" || after > 0 || s.replicas != nil {
		return s.scan(ctx, lobby, after, visit)
	}
	// A record may be stored or age out at any time, so only one that is counted both before a scan and after it is missing.
	for read, wanted, scanned := uint64(0), true, false; ; scanned = true {
		counted, err := s.count(ctx, lobby)
		if err != nil || read >= counted {
			return cmp.Or(err, s.store.lossSeen())
		}
		before := read
		err = s.scan(ctx, lobby, after, func(entry Entry) bool {
			read, after, wanted = read+1, entry.Sequence, visit(entry)
			return wanted
		})
		switch {
		case err != nil || !wanted:
			return err
		case read >= counted:
			return s.store.lossSeen()
		case scanned && read == before:
			return fmt.Errorf("%w: only %d of the lobby's %d records can be read", ErrUnreadable, read, counted)
		}
	}
}

// count returns how many records of a lobby the engine's index has.
func (s *Stream) count(ctx context.Context, lobby string) (uint64, error) {
	subject := s.store.namespace.Log(lobby)
	info, err := s.read(ctx, infoQuery{Subjects: subject})
	if err != nil {
		return 0, err
	}
	return info.State.Subjects[subject], nil
}

// Counts returns how many records the engine's index has for each lobby of a bucket.
func (s *Stream) Counts(ctx context.Context, bucket int) (map[string]uint64, error) {
	handle, err := s.store.js.Stream(ctx, s.name)
	if err != nil {
		return nil, fmt.Errorf("counting the records of %s: %w", s.name, err)
	}
	prefix := s.store.namespace.Own("log." + strconv.Itoa(bucket) + ".")
	info, err := handle.Info(ctx, jetstream.WithSubjectFilter(prefix+"*"))
	if err != nil {
		return nil, fmt.Errorf("counting the records of %s: %w", s.name, err)
	}
	counts := make(map[string]uint64, len(info.State.Subjects))
	for subject, n := range info.State.Subjects {
		counts[strings.TrimPrefix(subject, prefix)] = n
	}
	delete(counts, markName)
	delete(counts, padName)
	return counts, nil
}

// Unreadable returns how many records a scan skipped because of their checksums. gaps has the first and last
// sequence of each stretch that the scan did not give. A stream from which records were deleted gives 0, since a
// gap may be one of those.
func (s *Stream) Unreadable(ctx context.Context, gaps [][2]Sequence) (n uint64, err error) {
	if len(gaps) == 0 {
		return 0, nil
	}
	info, err := s.refresh(ctx)
	if err != nil || info.State.NumDeleted > 0 {
		return 0, err
	}
	for _, gap := range gaps {
		if first := max(gap[0], Sequence(info.State.FirstSeq)); first <= gap[1] {
			n += uint64(gap[1]-first) + 1
		}
	}
	return n, nil
}

func (s *Stream) scan(ctx context.Context, lobby string, after Sequence, visit func(Entry) bool) error {
	var end Sequence // not known until a replica has said that it has no more
	// Most players have no records, which one read shows.
	if lobby != "" && after == 0 && s.replicas != nil {
		var err error
		if end, err = s.endOf(ctx, lobby); end == 0 {
			return err
		}
	}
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
		s.InvalidateEnd() // If the stream's last message was removed, a mark gives it an end again.
		return nil, err
	}
	s.replicas.saw(next.Sequence)
	return []Entry{next.entry()}, nil
}
