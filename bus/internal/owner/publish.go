package owner

import (
	"bytes"
	"hash/maphash"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/wire"
	"github.com/muster/muster/projections"
)

// view is one of those that are published, and viewSet a set of them.
type (
	view    int
	viewSet [len(viewNames)]bool
)

const (
	lobbyView view = iota
	rosterView
	countdownView
)

var (
	viewNames = [...]string{lobbyView: projections.ViewLobby, rosterView: projections.ViewRoster, countdownView: projections.ViewCountdown}
	everyView = viewSet{true, true, true}
	viewSeed  = maphash.MakeSeed()
)

// sent is what subscribers have had of a lobby. It outlasts the state, so that a reload publishes only what is new.
type sent struct {
	revision   domain.Revision
	flushed    domain.Revision // when the views were last published
	flushedAt  time.Time
	changed    viewSet // since then
	hashes     [len(viewNames)]uint64
	spawnDelay int
	following  bool // revision is known, so every later record is to be published
	owed       bool // a former owner may have died between storing and publishing
}

// Views are most of what a command costs, so under load they skip revisions.
const (
	// busyLobbies is how many lobbies are running at once when the service counts as under load.
	busyLobbies = 32
	// viewGap is the least time between one lobby's views then.
	viewGap = 10 * time.Millisecond
	// maxSkipped is the most revisions that they ever fall behind.
	maxSkipped = 16
)

func (l *lobby) noteChanged(set viewSet) {
	for v, changed := range set {
		l.sent.changed[v] = l.sent.changed[v] || changed
	}
}

func (l *lobby) holdsViews() bool { return l.state != nil && l.sent.changed != viewSet{} }

// flushViews publishes the views that have changed, unless they can wait for a waiting command or for the timer.
func (l *lobby) flushViews(urgent bool) {
	if !l.holdsViews() {
		return
	}
	h := l.bucket.host
	now := h.Now()
	canWait := l.backlog || h.running.Load() >= busyLobbies && now.Sub(l.sent.flushedAt).Abs() < viewGap
	if urgent || !canWait || l.sent.revision >= l.sent.flushed+maxSkipped {
		l.publishViews(l.sent.changed)
		l.sent.changed, l.sent.flushed, l.sent.flushedAt = viewSet{}, l.sent.revision, now
	}
}

func (l *lobby) publishRecord(record *domain.Record, encoded []byte) {
	h := l.bucket.host
	l.sent.revision = record.Revision
	h.Publish(h.Namespace.Events(string(l.id)), encoded)
}

func (l *lobby) publishOutput(out projections.Output) {
	h := l.bucket.host
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	for i := range out.Notifications {
		n := &out.Notifications[i]
		*buffer = jsonout.Value((*buffer)[:0], n)
		h.Publish(h.Namespace.Notify(string(l.id), string(n.Viewer)), *buffer)
	}
	for i := range out.Analytics {
		*buffer = jsonout.Value((*buffer)[:0], &out.Analytics[i])
		h.Publish(h.Namespace.Analytics(string(l.id)), *buffer)
	}
}

func (l *lobby) publishViews(set viewSet) {
	for v, included := range set {
		if included {
			l.publishView(view(v))
		}
	}
}

// publishView publishes a view unless subscribers have it as it is.
func (l *lobby) publishView(v view) {
	h, views := l.bucket.host, &l.state.views
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	head, now := wire.BeginView((*buffer)[:0], string(l.id), uint64(views.Revision())), h.Now()
	message, _ := views.AppendJSON(head, viewNames[v], projections.Options{}, now) // These views refuse nothing.
	message = append(message, '}')
	*buffer = message
	content := message[len(head):]
	if v == countdownView {
		_, content, _ = bytes.Cut(content, []byte(",")) // Its first member, as_of, is no change.
		if _, counting := views.Deadline(); counting {
			l.sent.spawnDelay = views.Countdown(now).SpawnDelay
		}
	}
	if hash := maphash.Bytes(viewSeed, content); hash != l.sent.hashes[v] {
		l.sent.hashes[v] = hash
		h.Publish(h.Namespace.View(string(l.id), viewNames[v]), message)
	}
}

// announce publishes a recovered lobby's views and newest notifications again, once.
func (l *lobby) announce() {
	if !l.sent.owed || l.sent.following || !l.state.created() {
		return
	}
	views := &l.state.views
	l.sent.following, l.sent.revision = true, views.Revision()
	l.publishViews(everyView)
	for _, viewer := range views.Viewers() {
		queue, _ := views.Notifications(viewer, 0) // A viewer is a member.
		l.publishOutput(projections.Output{Notifications: queue.Released})
	}
}
