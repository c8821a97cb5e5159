package owner

import (
	"time"

	"github.com/muster/muster/bus/internal/reply"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/wire"
)

// Kind says what a task asks for.
type Kind int

// The kinds, each with what its Data holds.
const (
	Command Kind = iota // the command
	Get                 // the options
	History             // the request of lobbies.history
	Confirm             // the join code that the lobby should have
	recovery
)

// Sender waits for a task. Exactly one of its methods is called, once.
type Sender interface {
	// Answer must not keep the reply.
	Answer(reply []byte)
	// Redirect says that the task was not begun, and that its bucket has moved.
	Redirect()
}

// Task is one request to one lobby.
type Task struct {
	Kind   Kind
	Lobby  domain.LobbyID
	View   string
	Data   []byte
	Sender Sender

	arrived time.Time
	scanned *state // for a recovery: the lobby, if a scan has read it
}

// chores are what a lobby has to do of its own accord. They come before its tasks.
type chores struct {
	noticed  store.Sequence // a record that it may not have
	timer    bool
	announce bool // its views may never have been published
}

// lobby is the entry for one id. At most one goroutine runs it, and only while it has something to do.
type lobby struct {
	id     domain.LobbyID
	bucket *bucket

	// Guarded by bucket.mu.
	tasks   []*Task
	chores  chores
	code    string
	first   store.Sequence // of its first record, if known
	running bool
	awaited bool

	// For the running goroutine alone.
	state     *state // nil until it is loaded, and whenever it is in doubt
	failure   *failure
	timer     Timer
	sent      sent
	backlog   bool // another command is waiting behind the running one
	touched   bool // it has been to the log, so what a scan read beforehand may be old
	exists    bool // it is known to have records, loaded or not
	lingering bool // it has closed, and goes at the next timer
	lingered  bool
}

// Submit queues a task. It fails, having done nothing, with [ErrMoved] or [reply.ErrOverloaded].
func (h *Host) Submit(t *Task) error {
	b := h.buckets[wire.Bucket(string(t.Lobby))].Load()
	if b == nil {
		return ErrMoved
	}
	if h.tasks.Load() >= MaxTasks || h.taskBytes.Load() >= maxTaskBytes {
		return reply.ErrOverloaded
	}
	return b.submit(t)
}

var errLobbyOverloaded = reply.Refuse(domain.CodeOverloaded,
	"the lobby has its limit of %d commands waiting; nothing was done, so try later", MaxLobbyTasks)

func (b *bucket) submit(t *Task) error {
	t.arrived = time.Now()
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return ErrMoved
	}
	l := b.lobby(t.Lobby)
	if len(l.tasks) >= MaxLobbyTasks && t.Kind != recovery {
		return errLobbyOverloaded
	}
	b.host.tasks.Add(1)
	b.host.taskBytes.Add(int64(len(t.Data)))
	l.tasks = append(l.tasks, t)
	l.start()
	return nil
}

func (h *Host) dequeued(t *Task) {
	h.tasks.Add(-1)
	h.taskBytes.Add(-int64(len(t.Data)))
}

// start makes sure that a goroutine is running the lobby. bucket.mu is held.
func (l *lobby) start() {
	if !l.running {
		l.running = true
		l.bucket.running.Add(1)
		l.bucket.host.run(l)
	}
}

// run hands a lobby to an idle goroutine, or to a new one. They are kept because a new one has to grow
// its stack again.
func (h *Host) run(l *lobby) {
	select {
	case h.runnable <- l:
	default:
		h.work.Go(func() {
			for next := l; next != nil; next = h.awaitRunnable() {
				next.run()
			}
		})
	}
}

func (h *Host) awaitRunnable() *lobby {
	defer h.idle.Add(-1)
	if h.idle.Add(1) > maxIdleRunners {
		return nil
	}
	return <-h.runnable
}

func (l *lobby) run() {
	defer l.bucket.running.Done()
	l.bucket.host.running.Add(1)
	defer l.bucket.host.running.Add(-1)
	for {
		due, task, more := l.next()
		switch {
		case !more:
			return
		case task != nil:
			l.serve(task)
		default:
			l.tend(due)
		}
		l.flushViews(due.timer)
		l.schedule()
	}
}

func (l *lobby) next() (due chores, task *Task, more bool) {
	b := l.bucket
	b.mu.Lock()
	defer b.mu.Unlock()
	l.backlog = false
	if l.state != nil || l.failure != nil {
		b.settle(l)
	}
	switch {
	case b.closed:
	case l.chores != chores{}:
		due, l.chores = l.chores, chores{}
		return due, nil, true
	case len(l.tasks) > 0:
		task, l.tasks[0] = l.tasks[0], nil
		if l.tasks = l.tasks[1:]; len(l.tasks) == 0 {
			l.tasks = nil
		}
		b.host.dequeued(task)
		l.backlog = len(l.tasks) > 0 && l.tasks[0].Kind == Command
		return chores{}, task, true
	case l.lingered, !l.exists && !l.awaited:
		b.evict(l)
	}
	l.running = false
	return chores{}, nil, false
}

// wake is what the lobby's timer calls.
func (l *lobby) wake() {
	b := l.bucket
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed && b.lobbies[l.id] == l {
		l.chores.timer = true
		l.start()
	}
}
