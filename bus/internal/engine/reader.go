package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/muster/muster/bus/internal/checkpoint"
	"github.com/muster/muster/bus/internal/store"
)

// Reader loads single aggregates, and tells one that has aged out from one that has lost records.
type Reader struct {
	store *store.Store
	now   func() time.Time
	// steadySince is the time from which every aggregate has had the present retention. The age of a record from
	// before then says nothing about whether its aggregate's first record has aged out.
	steadySince time.Time
}

// NewReader returns a reader of a store. now is the clock that dates the records.
func NewReader(ctx context.Context, s *store.Store, now func() time.Time) (*Reader, error) {
	r := &Reader{store: s, now: now}
	saved, _, err := s.Meta.Peek(ctx, steadyKey)
	if r.steadySince.UnmarshalText(saved) != nil {
		r.steadySince = now()
	}
	return r, err
}

// Load reads the rest of a history. known is what a checkpoint says of the aggregate, and may be zero.
//
// The error is [ErrUnreadable] if the aggregate is damaged. After any other error h holds what was read, and another
// Load goes on from there.
func (r *Reader) Load(ctx context.Context, h *History, known checkpoint.Summary) error {
	stream := r.store.StreamOf(h.key.Bucket())
	var unreadable error
	fold := func(entry store.Entry) bool {
		unreadable = h.Fold(entry)
		return unreadable == nil
	}
	var err error
	if h.last == 0 {
		err = stream.ScanKnown(ctx, string(h.key), h.expected, fold)
	} else {
		err = stream.Scan(ctx, string(h.key), h.last, fold)
	}
	h.expected = nil
	switch {
	case errors.Is(err, store.ErrUnreadable):
		return fmt.Errorf("its history %w: %w", ErrUnreadable, err)
	case err != nil || unreadable != nil:
		return cmp.Or(err, unreadable)
	case h.created() && h.last < known.Reaches():
		return fmt.Errorf("record %d %w: the log once reached stream sequence %d", h.skipped+uint64(len(h.sequences))+1, ErrUnreadable, known.Reaches())
	case !h.created() && (r.tooYoung(stream, h.remnant) || r.stillDue(stream, known)):
		return fmt.Errorf("record 1 %w: it is missing, and too young to have aged out", ErrUnreadable)
	}
	return nil
}

// tooYoung reports whether the first record that a remnant lacks should still be stored. An aggregate lives for at most
// half the retention, so when its first record ages out, all the others are at least that old.
func (r *Reader) tooYoung(stream *store.Stream, rest *remnant) bool {
	if rest == nil || rest.closed && rest.at.Before(r.steadySince) {
		return false
	}
	return max(r.now().Sub(rest.at), time.Since(rest.stored)) < stream.Retention()/2
}

// stillDue reports whether a first record that a checkpoint has seen should still be stored.
func (r *Reader) stillDue(stream *store.Stream, known checkpoint.Summary) bool {
	if known.Stored == 0 {
		return false
	}
	stored := time.Unix(known.Stored, 0)
	return time.Since(stored) < stream.Retention() && !stored.Before(r.steadySince.Truncate(time.Second))
}
