package client

import (
	"context"
	"slices"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/protocol"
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

// record summarizes the arrival. One that is not a record has revision 0.
func (a *arrival) record() *recordSummary {
	if a.summary == nil {
		a.summary = new(recordSummary)
		if decode(a.data, a.summary) != nil {
			*a.summary = recordSummary{}
		}
	}
	return a.summary
}

func (r *recordSummary) removes(player domain.PlayerID) bool {
	return slices.ContainsFunc(r.Events, func(e eventSummary) bool { return e.Type == leftType && e.Player == string(player) })
}

func (r *recordSummary) travels() bool {
	return slices.ContainsFunc(r.Events, func(e eventSummary) bool { return e.Type == travelledType })
}

func (w *watcher) readRecord(ctx context.Context, a *arrival) error {
	revision := a.record().Revision
	if revision > w.at.Record+1 {
		// Views and notifications were lost with the records.
		w.doubtful = true
		if err := w.coverGap(ctx, revision-1); err != nil {
			return err
		}
		if err := w.fillRecords(ctx, revision-1); err != nil {
			return err
		}
	}
	return w.deliverRecord(a)
}

// lostAhead returns the latest revision that is missing among the records that wait in the inbox, or 0.
func (w *watcher) lostAhead() (lost domain.Revision) {
	ahead, _ := w.inbox.ahead()
	last := w.at.Record
	for _, a := range ahead {
		revision := a.record().Revision
		if revision > last+1 {
			lost = revision - 1
		}
		last = max(last, revision)
	}
	return lost
}

// fillRecords delivers from the history what is missing up to a revision.
func (w *watcher) fillRecords(ctx context.Context, upTo domain.Revision) error {
	if w.at.Record >= upTo {
		return nil
	}
	if !w.options.Records {
		// The viewer may have left among the records skipped, which starts seq again.
		w.at.Record, w.notices.seq = upTo, 0
		return nil
	}
	_, err := outlast(ctx, w, func() (struct{}, error) {
		for record, err := range w.client.HistoryJSON(ctx, w.lobby, w.at.Record) {
			if err == nil {
				err = w.deliverRecord(&arrival{kind: KindRecord, data: record})
			}
			if err != nil || w.at.Record >= upTo {
				return struct{}{}, err
			}
		}
		return struct{}{}, nil
	})
	return err
}

// deliverRecord passes over any record but the next.
func (w *watcher) deliverRecord(a *arrival) error {
	record := a.record()
	if record.Revision != w.at.Record+1 {
		return nil
	}
	w.notices.forget(record, w.options.Viewer)
	if err := w.deliverRecovered(protocol.Position{Revision: record.Revision}); err != nil {
		return err
	}
	w.at.Record = record.Revision
	if !w.options.Records {
		return nil
	}
	return w.emit(KindRecord, record.Revision, a.data)
}
