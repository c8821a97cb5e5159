package live

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/muster/muster/client"
	"github.com/muster/muster/cmd/muster/internal/refusal"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
)

// publishDelay is how long a stored record may take to be published before the history is asked for it.
const publishDelay = 250 * time.Millisecond

// lobby is one process's copy of a lobby's views.
type lobby struct {
	hub   *Hub
	id    domain.LobbyID
	users int // guarded by the hub

	ctx       context.Context // ends with the last user
	cancel    context.CancelFunc
	following sync.WaitGroup
	// loaded is closed once the views have reached the revision that the lobby had when it was first asked, or on failure.
	loaded     chan struct{}
	markLoaded func()

	// catchUps counts the reads of the history that have begun, and caughtUp is the number of the last that succeeded.
	catchUps   atomic.Uint64
	caughtUp   uint64
	catchingUp *semaphore.Weighted

	mu       sync.Mutex
	views    *projections.Views
	err      error
	advanced chan struct{} // closed at the next record; nil while nobody waits
	watchers map[*Watcher]struct{}
	encoded  encodings
}

func follow(h *Hub, id domain.LobbyID) *lobby {
	l := &lobby{
		hub: h, id: id, loaded: make(chan struct{}), catchingUp: semaphore.NewWeighted(1),
		views: new(projections.Views), watchers: map[*Watcher]struct{}{},
	}
	l.markLoaded = sync.OnceFunc(func() { close(l.loaded) })
	l.ctx, l.cancel = context.WithCancel(context.Background())
	l.following.Go(func() {
		if err := l.foldPublished(); err != nil {
			l.fail(err)
		}
		l.markLoaded()
	})
	return l
}

func (l *lobby) stop() {
	l.cancel()
	l.following.Wait()
}

// foldPublished folds every record until the lobby closes. The watch begins with the lobby view, whose revision says
// how long the history is.
func (l *lobby) foldPublished() error {
	var head domain.Revision
	options := client.WatchOptions{Views: []string{projections.ViewLobby}, Records: true, After: "0"}
	for message, err := range l.hub.client.Watch(l.ctx, l.id, options) {
		switch {
		case err != nil:
			return err
		case message.Kind == client.KindRecord:
			if err := l.fold(message.JSON); err != nil {
				return err
			}
			if message.Revision >= head {
				l.markLoaded()
			}
		case head == 0:
			head = message.Revision
		}
	}
	return nil
}

// readRecord refuses a record that only a later release can fold. Another worker may be of that release.
func readRecord(data []byte) (*domain.Record, error) {
	record := new(domain.Record)
	err := record.UnmarshalJSON(data)
	isUnknown := func(e domain.Event) bool { _, unknown := e.(domain.UnknownEvent); return unknown }
	if errors.Is(err, domain.ErrNewer) || slices.ContainsFunc(record.Events, isUnknown) {
		return nil, refusal.New(domain.CodeUnavailable, "the lobby has a record of a newer Muster than this worker")
	}
	if err != nil {
		return nil, fmt.Errorf("reading a record: %w", err)
	}
	return record, nil
}

// fold applies a record if it is the next, and tells the watchers.
func (l *lobby) fold(data []byte) error {
	record, err := readRecord(data)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if record.Revision != l.views.Revision()+1 {
		return nil
	}
	released := l.views.Apply(record).Notifications
	for w := range l.watchers {
		w.queue(record, data, released)
	}
	l.changed()
	return nil
}

// changed forgets what was encoded, and wakes whoever waits. The caller holds the lock.
func (l *lobby) changed() {
	l.encoded = encodings{}
	if l.advanced != nil {
		close(l.advanced)
		l.advanced = nil
	}
	for w := range l.watchers {
		w.options.Wake()
	}
}

func (l *lobby) fail(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.err = err
	l.changed()
}

func (l *lobby) failure() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err
}

// awaitCurrent waits for the first load, and then for a revision or, if that is 0, for the present one.
func (l *lobby) awaitCurrent(ctx context.Context, revision domain.Revision) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-l.loaded:
	}
	switch err := l.failure(); {
	case err != nil:
		return err
	case revision == 0:
		return l.catchUp(ctx)
	}
	return l.reach(ctx, revision)
}

// reach returns once the views have a revision that is known to be stored.
func (l *lobby) reach(ctx context.Context, revision domain.Revision) error {
	late := time.After(publishDelay)
	for advanced := l.before(revision); advanced != nil; advanced = l.before(revision) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-late:
			return l.catchUp(ctx)
		case <-advanced:
		}
	}
	return nil
}

// before returns a channel that is closed at the next change, or nil if the views have reached the revision.
func (l *lobby) before(revision domain.Revision) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.views.Revision() >= revision {
		return nil
	}
	if l.advanced == nil {
		l.advanced = make(chan struct{})
	}
	return l.advanced
}

func (l *lobby) revision() domain.Revision {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.views.Revision()
}

// catchUp folds every record that was stored before the call. Callers who wait together share one read.
func (l *lobby) catchUp(ctx context.Context) error {
	begunBefore := l.catchUps.Load()
	if err := l.catchingUp.Acquire(ctx, 1); err != nil {
		return err
	}
	defer l.catchingUp.Release(1)
	if l.caughtUp > begunBefore {
		return nil
	}
	number := l.catchUps.Add(1)
	for data, err := range l.hub.client.HistoryJSON(ctx, l.id, l.revision()) {
		if err == nil {
			err = l.fold(data)
		}
		if err != nil {
			return err
		}
	}
	l.caughtUp = number
	return nil
}

// refold replaces the views with a new fold of the history, up to the same revision.
func (l *lobby) refold() {
	fresh := new(projections.Views)
	for !l.replaceViews(fresh) {
		for record, err := range l.hub.client.History(l.ctx, l.id, fresh.Revision()) {
			if err != nil {
				l.fail(err)
				return
			}
			if record.Revision > l.revision() {
				break
			}
			fresh.Apply(record)
		}
	}
}

// replaceViews reports whether the fresh views have caught up with the present ones, and so have replaced them.
func (l *lobby) replaceViews(fresh *projections.Views) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if fresh.Revision() != l.views.Revision() {
		return false
	}
	l.views = fresh
	l.changed()
	return true
}
