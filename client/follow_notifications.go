package client

import (
	"context"
	"slices"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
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

func placeOf(n projections.Notification) place { return place{revision: n.Revision, seq: n.Seq} }

// voids reports whether the record ends the world that n was released in.
func (r *recordSummary) voids(n projections.Notification) bool {
	return r.Revision > n.Revision && (r.travels() || r.removes(n.Player) || r.removes(n.Viewer))
}

func (s *notices) forget(record *recordSummary, viewer domain.PlayerID) {
	s.queue.Released = slices.DeleteFunc(s.queue.Released, record.voids)
	if record.removes(viewer) {
		s.seq = 0
	}
}

// lacks reports whether the last answer, which is later than n, has no place for it.
func (s *notices) lacks(n projections.Notification) bool {
	return n.Epoch < s.queue.Epoch || !slices.Contains(s.queue.ReadyFor, n.Player)
}

// askNotifications finds out what has been released since the last delivery.
func (f *follower) askNotifications(ctx context.Context) error {
	if f.options.Viewer == "" {
		return nil
	}
	// One record can release several, and only the first of them may have come.
	after := max(f.at.notification.revision, 1) - 1
	answer, err := persist(ctx, f, func() (Snapshot[projections.Notifications], error) {
		return f.client.Notifications(ctx, f.lobby, f.options.Viewer, after)
	})
	if err != nil && codeOf(err) != domain.CodeNotAMember {
		return err
	}
	f.notices.queue, f.notices.askedAt = answer.View, answer.Revision
	return nil
}

// coverGap makes sure of an answer from no earlier than a revision at which something was lost. 0 means none.
func (f *follower) coverGap(ctx context.Context, lost domain.Revision) error {
	if lost > f.notices.askedAt {
		if err := f.askNotifications(ctx); err != nil {
			return err
		}
		f.notices.askedAt = max(f.notices.askedAt, lost) // The answer has no revision if the viewer has left.
	}
	return nil
}

func (f *follower) readNotification(ctx context.Context, data []byte) error {
	var n projections.Notification
	if decode(data, &n) != nil || !f.at.notification.before(placeOf(n)) {
		return nil
	}
	lostRecord := f.lostAhead()
	lost := lostRecord
	if n.Seq != f.notices.seq+1 {
		lost = max(lost, n.Revision)
	}
	if err := f.coverGap(ctx, lost); err != nil {
		return err
	}
	if err := f.deliverRecovered(placeOf(n)); err != nil {
		return err
	}
	// If a later record is lost, only the answer can tell whether it was a departure.
	return f.deliverNotification(n, data, lostRecord > n.Revision && f.notices.lacks(n))
}

// deliverRecovered delivers what the last answer holds from before a place.
func (f *follower) deliverRecovered(limit place) error {
	for queue := &f.notices.queue; len(queue.Released) > 0 && placeOf(queue.Released[0]).before(limit); {
		n := queue.Released[0]
		queue.Released = queue.Released[1:]
		if err := f.deliverNotification(n, jsonout.Value(nil, n), false); err != nil {
			return err
		}
	}
	return nil
}

// deliverNotification moves past n, and yields it unless it is void or a record that is waiting makes it so.
func (f *follower) deliverNotification(n projections.Notification, data []byte, void bool) error {
	if !f.at.notification.before(placeOf(n)) {
		return nil
	}
	ahead, overflowed := f.inbox.ahead()
	if overflowed {
		return nil // The refresh that follows brings it again, if it still holds.
	}
	f.at.notification, f.notices.seq = placeOf(n), n.Seq
	if void || slices.ContainsFunc(ahead, func(l *letter) bool { return l.record().voids(n) }) {
		return nil
	}
	return f.emit(KindNotification, n.Revision, data)
}
