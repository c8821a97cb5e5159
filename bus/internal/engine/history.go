package engine

import (
	"errors"
	"fmt"
	"time"

	"github.com/muster/muster/bus/internal/store"
)

// History is an aggregate, with where its records lie in the log.
type History struct {
	kind      *Kind
	key       Key
	aggregate Aggregate

	sequences   []store.Sequence  // of each revision that is still stored
	skipped     uint64            // the revisions before those
	last        store.Sequence    // on the aggregate's subject, which the next append expects
	ids         map[string]uint64 // the revision of each command's record
	firstStored time.Time
	lastAt      time.Time     // of the last record
	lifetime    time.Duration // from the first record to its expiry
	expires     time.Time
	alias       string
	closed      bool
	expected    []store.Sequence // of the records that it had when it was last in memory, until it has read them again
	assumed     bool             // the log has not been read, in the belief that the key is new
	remnant     *remnant
	newest      store.Entry // the last record, if it was stored here and is small
}

// remnant describes the stored records of an aggregate that has lost its first.
type remnant struct {
	at, stored time.Time // of the earliest that is left
	closed     bool
}

// ErrUnreadable marks an aggregate that this release cannot rebuild from its records. Reading them again does not help.
var ErrUnreadable = errors.New("cannot be read")

// NewHistory returns a history that has no records. The key is of one of the kinds.
func (kinds Kinds) NewHistory(key Key) *History { return newHistory(kinds.Of(key), key, nil) }

func newHistory(kind *Kind, key Key, previous Aggregate) *History {
	_, id := key.Split()
	return &History{kind: kind, key: key, aggregate: kind.New(id, previous)}
}

func (h *History) created() bool { return len(h.sequences) > 0 }

// Live reports whether the history has a first record and no last one.
func (h *History) Live() bool { return h.created() && !h.closed }

// Closed reports whether the history is whole, from its first record to its last.
func (h *History) Closed() bool { return h.closed }

// after returns the sequences of the records after a revision.
func (h *History) after(revision uint64) []store.Sequence {
	return h.sequences[min(max(revision, h.skipped)-h.skipped, uint64(len(h.sequences))):]
}

// add notes a record that the aggregate already has. stored is zero for one that was stored just now.
func (h *History) add(record *Record, at store.Sequence, stored time.Time) {
	if !h.created() {
		if stored.IsZero() {
			stored = time.Now()
		}
		h.skipped, h.firstStored, h.expires, h.lifetime = record.Revision-1, stored, record.Expires, record.Expires.Sub(record.At)
	}
	h.sequences, h.last, h.closed = append(h.sequences, at), at, record.Closes
	h.lastAt = record.At
	if record.Alias != "" {
		h.alias = record.Alias
	}
	if record.ID != "" {
		if h.ids == nil {
			h.ids = map[string]uint64{}
		}
		h.ids[record.ID] = record.Revision
	}
}

// Fold takes the aggregate's next entry. Every error is [ErrUnreadable], and wraps the kind's own.
func (h *History) Fold(entry store.Entry) (err error) {
	revision := h.skipped + uint64(len(h.sequences)) + 1
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("folding it panicked: %v", fault)
		}
		if err != nil {
			err = fmt.Errorf("record %d (stream sequence %d) %w: %w", revision, entry.Sequence, ErrUnreadable, err)
		}
	}()
	h.last = entry.Sequence
	record, err := h.kind.decode(entry)
	if err != nil {
		return err
	}
	if !h.created() && record.Revision > 1 && !h.kind.OnDemand {
		if h.remnant == nil || h.remnant.closed {
			h.remnant = &remnant{at: record.At, stored: entry.Stored}
		}
		h.remnant.closed = record.Closes
		return nil
	}
	if h.created() && record.Revision != revision || record.Revision == 0 {
		return fmt.Errorf("revision %d stands where revision %d should", record.Revision, revision)
	}
	if err := h.aggregate.Fold(record); err != nil {
		return err
	}
	h.add(&record, entry.Sequence, entry.Stored)
	return nil
}

func (k *Kind) decode(entry store.Entry) (record Record, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("decoding it panicked: %v", fault)
		}
	}()
	record, err = k.Decode(entry)
	record.Data, record.Secret = entry.Data, entry.Secret
	return record, err
}
