package bus_test

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
)

// link stands between one service and the server, and can hold back what the service sends.
type link struct {
	rig *rig
	url string

	mu     sync.Mutex
	server net.Conn
	holds  func(subject, message string) bool
	drops  func(subject string) bool
	held   [][]byte
}

func (r *rig) link() *link {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(r, err)
	server, err := net.Dial("tcp", strings.TrimPrefix(r.server.URL(), "nats://"))
	must(r, err)
	l := &link{rig: r, url: "nats://" + listener.Addr().String(), server: server}
	var work sync.WaitGroup
	work.Go(func() {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		work.Go(func() {
			_, _ = io.Copy(client, server)
			_ = client.Close()
		})
		l.relay(bufio.NewReader(client))
		_ = server.Close()
	})
	r.Cleanup(func() {
		_, _ = listener.Close(), server.Close()
		work.Wait()
	})
	return l
}

func (l *link) relay(from *bufio.Reader) {
	for {
		op, err := from.ReadBytes('\n')
		if err != nil {
			return
		}
		subject := ""
		if words := bytes.Fields(op); bytes.HasSuffix(words[0], []byte("PUB")) {
			size, _ := strconv.Atoi(string(words[len(words)-1]))
			body := make([]byte, size+len("\r\n"))
			if _, err := io.ReadFull(from, body); err != nil {
				return
			}
			subject, op = string(words[1]), append(op, body...)
		}
		l.mu.Lock()
		switch {
		case subject != "" && l.drops != nil && l.drops(subject):
		case subject != "" && l.holds != nil && l.holds(subject, string(op)):
			l.held = append(l.held, op)
		default:
			_, _ = l.server.Write(op)
		}
		l.mu.Unlock()
	}
}

func (l *link) hold(matches func(subject, message string) bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.holds = matches
}

func (l *link) drop(prefix string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.drops = func(subject string) bool { return strings.HasPrefix(subject, prefix) }
}

func isAppend(subject, _ string) bool { return strings.HasPrefix(subject, "_muster.log.") }

func (l *link) holdAppends() { l.hold(isAppend) }

func (l *link) awaitHeld(n int) {
	l.rig.eventually("the service sends what is to be held", func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return len(l.held) >= n
	})
}

// release sends on what was held, and holds no more.
func (l *link) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = l.server.Write(bytes.Join(l.held, nil))
	l.holds, l.held = nil, nil
}
