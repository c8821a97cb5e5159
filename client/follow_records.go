package client

import (
	"context"
	"slices"

	"github.com/muster/muster/domain"
)

var (
	leftType      = domain.EventType(domain.PlayerLeft{})
	travelledType = domain.EventType(domain.Travelled{})
)

// recordSummary is the little that a watch reads of a record.
type recordSummary struct {
	Revision domain.Revision `json:"revision"`
	Events   []eventSummary  `json:"events"`
}

type eventSummary struct {
	Type   string `json:"type"`
	Player any    `json:"player"`
}

// record summarizes the letter. One that is not a record has revision 0.
func (l *letter) record() *recordSummary {
	if l.summary == nil {
		if l.summary = new(recordSummary); decode(l.data, l.summary) != nil {
			*l.summary = recordSummary{}
		}
	}
	return l.summary
}

func (r *recordSummary) removes(player domain.PlayerID) bool {
	return slices.ContainsFunc(r.Events, func(e eventSummary) bool { return e.Type == leftType && e.Player == string(player) })
}

func (r *recordSummary) travels() bool {
	return slices.ContainsFunc(r.Events, func(e eventSummary) bool { return e.Type == travelledType })
}

func (f *follower) readRecord(ctx context.Context, l *letter) error {
	revision := l.record().Revision
	if revision > f.at.record+1 {
		// Views and notifications were lost with the records.
		f.doubtful = true
		if err := f.coverGap(ctx, revision-1); err != nil {
			return err
		}
		if err := f.fillRecords(ctx, revision-1); err != nil {
			return err
		}
	}
	return f.deliverRecord(l)
}

// lostAhead returns the latest revision that is missing among the records that wait in the inbox, or 0.
func (f *follower) lostAhead() (lost domain.Revision) {
	ahead, _ := f.inbox.ahead()
	last := f.at.record
	for _, l := range ahead {
		revision := l.record().Revision
		if revision > last+1 {
			lost = revision - 1
		}
		last = max(last, revision)
	}
	return lost
}

// fillRecords delivers from the history what is missing up to a revision.
func (f *follower) fillRecords(ctx context.Context, upTo domain.Revision) error {
	if f.at.record >= upTo {
		return nil
	}
	if !f.options.Records {
		// The viewer may have left among the records skipped, which starts seq again.
		f.at.record, f.notices.seq = upTo, 0
		return nil
	}
	_, err := persist(ctx, f, func() (struct{}, error) {
		for record, err := range f.client.HistoryJSON(ctx, f.lobby, f.at.record) {
			if err == nil {
				err = f.deliverRecord(&letter{kind: KindRecord, data: record})
			}
			if err != nil || f.at.record >= upTo {
				return struct{}{}, err
			}
		}
		return struct{}{}, nil
	})
	return err
}

// deliverRecord passes over any record but the next.
func (f *follower) deliverRecord(l *letter) error {
	record := l.record()
	if record.Revision != f.at.record+1 {
		return nil
	}
	f.notices.forget(record, f.options.Viewer)
	if err := f.deliverRecovered(place{revision: record.Revision}); err != nil {
		return err
	}
	if f.at.record = record.Revision; !f.options.Records {
		return nil
	}
	return f.emit(KindRecord, record.Revision, l.data)
}
