package owner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/muster/muster/bus/internal/checkpoint"
	"github.com/muster/muster/bus/internal/publish"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
)

// ErrMoved means that a bucket is not, or no longer, served here.
var ErrMoved = errors.New("the lobby is moving to another worker")

// bucket holds the lobbies of one bucket, from when it is acquired until it is released. Acquiring it again makes a new one.
type bucket struct {
	owner   *Owner
	number  int
	stream  *store.Stream
	resumed time.Time

	// taskCtx is for the tasks that are running. A release lets them finish, and only a forfeit ends it. The bucket
	// cannot be acquired again until those tasks have gone.
	taskCtx context.Context
	forfeit context.CancelFunc

	ctx       context.Context // ends when the bucket is released
	cancel    context.CancelFunc
	surveyed  chan struct{} // closed once lobbies has every live one
	recovered chan struct{} // closed once they are all loaded
	running   sync.WaitGroup

	mu      sync.Mutex
	closed  bool
	lobbies map[domain.LobbyID]*Lobby
	codes   map[string]*Lobby
	awaited int // surveyed lobbies that have yet to load

	changes      int            // counts the changes to what a checkpoint holds
	savedChanges int            // that count at the last checkpoint
	position     store.Sequence // of the last checkpoint
}

func newBucket(o *Owner, number int) *bucket {
	b := &bucket{
		owner: o, number: number, stream: o.Store.StreamOf(number), resumed: o.Now(),
		surveyed: make(chan struct{}), recovered: make(chan struct{}),
		lobbies: map[domain.LobbyID]*Lobby{}, codes: map[string]*Lobby{},
	}
	b.taskCtx, b.forfeit = context.Background(), func() {}
	if !o.Alone { // A process that is alone has no lease to lose.
		b.taskCtx, b.forfeit = context.WithCancel(b.taskCtx)
	}
	b.ctx, b.cancel = context.WithCancel(b.taskCtx)
	return b
}

func (b *bucket) forfeited() bool { return b.taskCtx.Err() != nil }

func isDone(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (b *bucket) await(ctx context.Context, stage <-chan struct{}) error {
	if isDone(stage) && b.ctx.Err() == nil {
		return nil
	}
	select {
	case <-stage:
	case <-b.ctx.Done():
	case <-ctx.Done():
		return fmt.Errorf("the service is still recovering its lobbies: %w", ctx.Err())
	}
	if b.ctx.Err() != nil {
		return ErrMoved
	}
	return nil
}

// lobby returns the entry for an id, having made it if need be. b.mu is held.
func (b *bucket) lobby(id domain.LobbyID) *Lobby {
	l := b.lobbies[id]
	if l == nil {
		l = &Lobby{id: id, bucket: b, publisher: publish.New(&b.owner.publishing, id)}
		b.lobbies[id] = l
		b.changes++
	}
	return l
}

func (b *bucket) summary(l *Lobby) checkpoint.Summary {
	b.mu.Lock()
	defer b.mu.Unlock()
	return l.known
}

// evict forgets an idle lobby. b.mu is held.
func (b *bucket) evict(l *Lobby) {
	b.setCode(l, "")
	b.stopAwaiting(l)
	delete(b.lobbies, l.id)
	b.changes++
	if l.timer != nil {
		l.timer.Stop()
	}
}

// stopAwaiting notes that recovery need not wait for a lobby any longer. b.mu is held.
func (b *bucket) stopAwaiting(l *Lobby) {
	if l.awaited {
		l.awaited = false
		b.awaited--
		if b.awaited == 0 {
			close(b.recovered)
		}
	}
}

func (b *bucket) notice(id domain.LobbyID, at store.Sequence) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return
	}
	l := b.lobby(id)
	l.chores.noticed, l.chores.announce = max(l.chores.noticed, at), true
	l.start()
}

// close refuses tasks from now on, and ends those that have not begun.
func (b *bucket) close() {
	b.mu.Lock()
	b.closed = true
	var waiting []*Task
	for _, l := range b.lobbies {
		waiting, l.tasks = append(waiting, l.tasks...), nil
	}
	b.mu.Unlock()
	b.cancel()
	for _, t := range waiting {
		b.owner.dequeued(t)
		t.Done(ErrMoved)
	}
}

// empty waits for a closed bucket's running tasks, and then drops its lobbies.
func (b *bucket) empty() {
	b.running.Wait()
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, l := range b.lobbies {
		if l.timer != nil {
			l.timer.Stop()
		}
		b.owner.stalls.set(l, false)
		b.owner.Index.Remove(id)
	}
	b.lobbies, b.codes = nil, nil
}
