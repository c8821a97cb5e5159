package owner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
)

// ErrMoved means that a bucket is not, or no longer, served here.
var ErrMoved = errors.New("the lobby is moving to another worker")

// bucket is one tenure of one bucket. Acquiring it again makes a new one.
type bucket struct {
	host    *Host
	number  int
	stream  *store.Stream
	resumed time.Time

	// begun is for the tasks that are running. It ends only at a forfeit, when nothing that they wait for can be used,
	// and the bucket cannot be acquired again until they have gone.
	begun   context.Context
	forfeit context.CancelFunc

	ctx       context.Context // ends with the tenure
	cancel    context.CancelFunc
	surveyed  chan struct{} // closed once lobbies has every live one
	recovered chan struct{} // closed once they are all loaded
	running   sync.WaitGroup

	mu       sync.Mutex
	closed   bool
	lobbies  map[domain.LobbyID]*lobby
	codes    map[string]*lobby
	awaited  int  // surveyed lobbies that have yet to load
	unsaved  bool // lobbies has changed since the checkpoint
	position store.Sequence
}

func newBucket(h *Host, number int) *bucket {
	b := &bucket{
		host: h, number: number, stream: h.Store.StreamOf(number), resumed: h.Now(),
		surveyed: make(chan struct{}), recovered: make(chan struct{}),
		lobbies: map[domain.LobbyID]*lobby{}, codes: map[string]*lobby{},
	}
	b.begun, b.forfeit = context.WithCancel(context.Background())
	b.ctx, b.cancel = context.WithCancel(b.begun)
	return b
}

func (b *bucket) forfeited() bool { return b.begun.Err() != nil }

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
func (b *bucket) lobby(id domain.LobbyID) *lobby {
	l := b.lobbies[id]
	if l == nil {
		l = &lobby{id: id, bucket: b}
		b.lobbies[id], b.unsaved = l, true
	}
	return l
}

// evict forgets an idle lobby. b.mu is held.
func (b *bucket) evict(l *lobby) {
	b.setCode(l, "")
	b.settle(l)
	delete(b.lobbies, l.id)
	b.unsaved = true
	if l.timer != nil {
		l.timer.Stop()
	}
}

// settle notes that recovery need not wait for a lobby any longer. b.mu is held.
func (b *bucket) settle(l *lobby) {
	if l.awaited {
		l.awaited = false
		if b.awaited--; b.awaited == 0 {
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

// close refuses tasks from now on, and redirects those that have not begun.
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
		b.host.dequeued(t)
		t.Sender.Redirect()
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
		b.host.Index.Remove(id)
	}
	b.lobbies, b.codes = nil, nil
}
