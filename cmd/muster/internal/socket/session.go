package socket

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/jonboulle/clockwork"

	"github.com/muster/muster/cmd/muster/internal/refusal"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
)

const (
	helloTimeout = 5 * time.Second
	pingInterval = 3 * time.Second
	pongTimeout  = 10 * time.Second
)

// caller is who has signed in on a socket: a player or a server.
type caller interface {
	// renew takes a later hello.
	renew(token string) error
	// lane names the requests that must run one after another. Those of the lane "" run at once.
	lane(req request) string
	// answer carries out a request. Its results are those of [client.Client.SendJSON].
	answer(ctx context.Context, req request) ([]byte, error)
	// signOut runs once the socket has closed and its requests have ended.
	signOut()
}

// session is one socket. Its reader is its only lasting goroutine. Writing, pinging and answering each start one while
// there is work, which keeps an idle socket small.
type session struct {
	server     *Server
	conn       *websocket.Conn
	raw        net.Conn
	entrance   Entrance
	connection domain.ConnectionID

	// The reader sets these at the first hello, before any request runs.
	caller caller
	viewer domain.PlayerID // empty for a server
	bounds bounds
	pace   pace

	open       context.Context // ends when the reader does
	markClosed context.CancelFunc
	tasks      sync.WaitGroup

	mu sync.Mutex
	// closedAt is when the reader ended. No task starts after that.
	closedAt    time.Time
	missedPings bool
	// deadline ends the wait for a hello, and later the token's life.
	deadline, nextPing clockwork.Timer
	outbox             outbox
	lanes              lanes
	watches            []*watch
}

func newSession(server *Server, conn *websocket.Conn, raw net.Conn, entrance Entrance) *session {
	s := &session{server: server, conn: conn, raw: raw, entrance: entrance, connection: server.presence.NewConnection(), pace: newPace()}
	s.open, s.markClosed = context.WithCancel(context.Background())
	return s
}

func (s *session) run() {
	s.server.metrics.open.Inc()
	s.byeAfter(helloTimeout, refusal.New(domain.CodeUnauthorized, "no hello came within %s", helloTimeout))
	s.schedulePing()
	s.read()

	s.mu.Lock()
	s.closedAt = s.server.cfg.Clock.Now()
	s.deadline.Stop()
	s.nextPing.Stop()
	leaving := s.outbox.bye != nil
	s.mu.Unlock()
	s.server.sessions.remove(s)
	s.server.metrics.open.Dec()
	if !leaving {
		s.cut()
	}
	s.markClosed()
	s.tasks.Wait()
	_ = s.conn.CloseNow() // This only frees the library's buffers.
	if s.caller != nil {
		s.caller.signOut()
	}
	for _, w := range s.currentWatches() {
		s.removeWatch(w)
	}
}

// cut closes the connection at once, which ends every read and write.
func (s *session) cut() { _ = s.raw.Close() }

// read takes frames until the connection ends, or a bye has been decided.
func (s *session) read() {
	for !s.leaving() {
		kind, reader, err := s.conn.Reader(context.Background())
		if err != nil {
			return
		}
		frame, err := io.ReadAll(io.LimitReader(reader, maxFrameBytes+1))
		switch {
		case err != nil:
			return
		case len(frame) > maxFrameBytes:
			s.bye(refusal.New(domain.CodeTooLarge, "a frame may have 64 KiB"))
		case !s.leaving():
			s.take(kind, frame)
		}
	}
}

// take acts on one frame. Only a hello holds up the next frame.
func (s *session) take(kind websocket.MessageType, frame []byte) {
	req, err := readRequest(frame)
	if kind != websocket.MessageText {
		err = invalid("a frame must be text, not binary")
	}
	if s.caller == nil {
		s.signIn(req, err)
		return
	}
	if s.viewer != "" {
		flooding, tooSoon := s.pace.admit(s.server.cfg.Clock.Now())
		if flooding {
			s.bye(tooSoon)
			return
		}
		if tooSoon != nil {
			err = tooSoon
		}
	}
	switch {
	case err != nil:
		s.reply(req, nil, err)
	case req.Op == opHello:
		if err := s.caller.renew(req.Token); err != nil {
			s.bye(err)
		}
	default:
		s.enqueue(req)
	}
}

// signIn takes the first frame, which must be a hello with a role's token or a player's.
func (s *session) signIn(hello request, err error) {
	switch key := s.entrance.Keys.Find(hello.Token); {
	case err != nil:
		err = refusal.New(domain.CodeUnauthorized, "the first frame must be a hello with a token: %s", refusal.Of(err).Message)
	case hello.Op != opHello:
		err = refusal.New(domain.CodeUnauthorized, "the first frame must be a hello with a token")
	case key != nil:
		signInServer(s, key)
	default:
		s.stopDeadline() // The hello came in time, however long the service takes to check it.
		err = signInPlayer(s, hello.Token)
	}
	if err != nil {
		s.bye(err)
	}
}

func (s *session) welcome(frame welcomeFrame) {
	frame.Op, frame.Connection, frame.Now = "welcome", s.connection, s.server.cfg.Clock.Now().UTC().Truncate(time.Millisecond)
	// It is written at once, since the outbox would put a lobby's state before it.
	s.write(jsonout.Value(nil, frame))
}

// byeAfter replaces the socket's deadline.
func (s *session) byeAfter(wait time.Duration, reason error) {
	s.stopDeadline()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.deadline = s.server.cfg.Clock.AfterFunc(wait, func() { s.bye(reason) })
}

func (s *session) stopDeadline() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.deadline != nil {
		s.deadline.Stop()
	}
}

// start runs a task unless the socket has closed. The caller holds the lock.
func (s *session) start(task func()) {
	if s.closedAt.IsZero() {
		s.tasks.Go(task)
	}
}

// background is [session.start] for a caller who does not hold the lock.
func (s *session) background(task func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.start(task)
}

func (s *session) schedulePing() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.nextPing = s.server.cfg.Clock.AfterFunc(pingInterval, func() { s.background(s.ping) })
}

// ping cuts off a peer who does not answer in time. That also ends a write to a peer who has stopped reading.
func (s *session) ping() {
	timeout := s.server.cfg.Clock.AfterFunc(pongTimeout, func() {
		s.mu.Lock()
		s.missedPings = s.closedAt.IsZero()
		s.mu.Unlock()
		s.cut()
	})
	defer timeout.Stop()
	err := s.conn.Ping(s.open)
	for errors.Is(err, context.DeadlineExceeded) { // The library has stopped waiting for its turn to write.
		err = s.conn.Ping(s.open)
	}
	if err == nil {
		s.schedulePing()
	}
}
