package client

import (
	"context"
	"slices"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/projections"
)

// notices is what a watch knows about its viewer's queue.
type notices struct {
	// seq is that of the last notification passed, or 0 if there is none or the viewer has left since.
	seq uint64
	// queue is the last answer about it, given at the revision askedAt. Released holds what is yet to be delivered.
	queue   projections.Notifications
	askedAt domain.Revision
}

// voids reports whether the record makes n out of date: the lobby has travelled since, or n's player or viewer has left.
func (r *recordSummary) voids(n projections.Notification) bool {
	return r.Revision > n.Revision && (r.travels() || r.removes(n.Player) || r.removes(n.Viewer))
}

func (s *notices) forget(record *recordSummary, viewer domain.PlayerID) {
	s.queue.Released = slices.DeleteFunc(s.queue.Released, record.voids)
	if record.removes(viewer) {
		s.seq = 0
	}
}

// lacks reports whether the last answer, which is later than n, shows that n no longer holds.
func (s *notices) lacks(n projections.Notification) bool {
	return n.Epoch < s.queue.Epoch || !slices.Contains(s.queue.ReadyFor, n.Player)
}

// askNotifications finds out what has been released since the last delivery.
func (w *watcher) askNotifications(ctx context.Context) error {
	if w.options.Viewer == "" {
		return nil
	}
	// One record can release several, and only the first of them may have come.
	after := max(w.at.Notification.Revision, 1) - 1
	answer, err := outlast(ctx, w, func() (Snapshot[projections.Notifications], error) {
		return w.client.Notifications(ctx, w.lobby, w.options.Viewer, after)
	})
	if err != nil && codeOf(err) != domain.CodeNotAMember {
		return err
	}
	w.notices.queue, w.notices.askedAt = answer.View, answer.Revision
	return nil
}

// coverGap makes sure of an answer from no earlier than a revision at which something was lost. 0 means none.
func (w *watcher) coverGap(ctx context.Context, lost domain.Revision) error {
	if lost > w.notices.askedAt {
		if err := w.askNotifications(ctx); err != nil {
			return err
		}
		w.notices.askedAt = max(w.notices.askedAt, lost) // The answer has no revision if the viewer has left.
	}
	return nil
}

func (w *watcher) readNotification(ctx context.Context, data []byte) error {
	var n projections.Notification
	if decode(data, &n) != nil || !w.at.Notification.Before(protocol.PositionOf(n)) {
		return nil
	}
	lostRecord := w.lostAhead()
	lost := lostRecord
	if n.Seq != w.notices.seq+1 {
		lost = max(lost, n.Revision)
	}
	if err := w.coverGap(ctx, lost); err != nil {
		return err
	}
	if err := w.deliverRecovered(protocol.PositionOf(n)); err != nil {
		return err
	}
	// If a later record is lost, only the answer can tell whether it was a departure.
	return w.deliverNotification(n, data, lostRecord > n.Revision && w.notices.lacks(n))
}

// deliverRecovered delivers what the last answer holds from before a position.
func (w *watcher) deliverRecovered(limit protocol.Position) error {
	for queue := &w.notices.queue; len(queue.Released) > 0 && protocol.PositionOf(queue.Released[0]).Before(limit); {
		n := queue.Released[0]
		queue.Released = queue.Released[1:]
		if err := w.deliverNotification(n, jsonout.Value(nil, n), false); err != nil {
			return err
		}
	}
	return nil
}

// deliverNotification moves past n, and yields it unless it is void or a record that is waiting makes it so.
func (w *watcher) deliverNotification(n projections.Notification, data []byte, void bool) error {
	if !w.at.Notification.Before(protocol.PositionOf(n)) {
		return nil
	}
	ahead, overflowed := w.inbox.ahead()
	if overflowed {
		return nil // The refresh that follows brings it again, if it still holds.
	}
	w.at.Notification, w.notices.seq = protocol.PositionOf(n), n.Seq
	if void || slices.ContainsFunc(ahead, func(a *arrival) bool { return a.record().voids(n) }) {
		return nil
	}
	return w.emit(KindNotification, n.Revision, data)
}
