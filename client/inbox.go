package client

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

// What an inbox holds before it gives up all of it, and has its watch ask again.
const (
	inboxLetters = 1024
	inboxBytes   = 4 << 20
)

// letter is a published message, or a mark that stands in line with them.
type letter struct {
	kind string
	data []byte
	// summary is a record's, once it has been read.
	summary *recordSummary
}

// The marks.
const (
	markDoubt    = "doubt"    // Messages may have been lost here.
	markAnswered = "answered" // All that was published before the answers of a refresh has come.
)

// inbox takes a watch's messages in the order of their arrival, however slow the watch is.
type inbox struct {
	conn     *nats.Conn
	kinds    map[string]string // by subject
	subs     []*nats.Subscription
	incoming chan *nats.Msg
	statuses chan nats.Status
	settled  chan struct{}
	stop     chan struct{}
	pump     sync.WaitGroup
	// arrived has a value whenever there may be something new to take.
	arrived chan struct{}

	mu         sync.Mutex
	letters    []*letter
	bytes      int
	overflowed bool
}

func openInbox(conn *nats.Conn, kinds map[string]string) (*inbox, error) {
	in := &inbox{
		conn: conn, kinds: kinds, incoming: make(chan *nats.Msg, inboxLetters),
		statuses: conn.StatusChanged(nats.CONNECTED, nats.CLOSED),
		settled:  make(chan struct{}), stop: make(chan struct{}), arrived: make(chan struct{}, 1),
	}
	in.pump.Go(in.receive)
	for subject := range kinds {
		// One channel for all the subscriptions keeps their messages in order.
		sub, err := conn.ChanSubscribe(subject, in.incoming)
		if err != nil {
			in.close()
			return nil, fmt.Errorf("subscribing to %s: %w", subject, err)
		}
		in.subs = append(in.subs, sub)
	}
	return in, nil
}

func (in *inbox) close() {
	for _, sub := range in.subs {
		_ = sub.Unsubscribe() // It fails only on a closed connection, which has no subscriptions.
	}
	close(in.stop)
	in.pump.Wait()
	in.conn.RemoveStatusListener(in.statuses)
}

func (in *inbox) receive() {
	for statuses := in.statuses; ; {
		select {
		case <-in.stop:
			return
		case _, open := <-statuses:
			if !open {
				statuses = nil
			}
			in.add(&letter{kind: markDoubt})
		case msg := <-in.incoming:
			if msg == nil {
				in.settled <- struct{}{}
			} else {
				in.add(&letter{kind: in.kinds[msg.Subject], data: msg.Data})
			}
		}
	}
}

// settle returns once every message that the connection has read is a letter.
func (in *inbox) settle() {
	in.incoming <- nil
	<-in.settled
}

func (in *inbox) add(l *letter) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.letters) >= inboxLetters || in.bytes+len(l.data) > inboxBytes {
		in.letters, in.bytes, in.overflowed = nil, 0, true
	}
	if !in.overflowed {
		in.letters, in.bytes = append(in.letters, l), in.bytes+len(l.data)
	}
	select {
	case in.arrived <- struct{}{}:
	default:
	}
}

// take returns the next letter, or nil. After an overflow it reports that instead, until resume.
func (in *inbox) take() (l *letter, overflowed bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.letters) > 0 {
		l, in.letters[0] = in.letters[0], nil
		in.letters, in.bytes = in.letters[1:], in.bytes-len(l.data)
	}
	return l, in.overflowed
}

// resume starts to keep letters again after an overflow. What has been read so far is as stale as what was given up.
func (in *inbox) resume() {
	in.settle()
	in.mu.Lock()
	defer in.mu.Unlock()
	in.overflowed = false
}

// ahead returns the records that are waiting, and whether some have been lost.
func (in *inbox) ahead() (records []*letter, overflowed bool) {
	in.settle()
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(in.letters), func(l *letter) bool { return l.kind != KindRecord }), in.overflowed
}

// wait returns when there may be something to take, or reports that due has come first.
func (in *inbox) wait(ctx context.Context, due <-chan time.Time) (isDue bool, err error) {
	select {
	case <-ctx.Done():
		return false, ctx.Err()
	case <-in.arrived:
		return false, nil
	case <-due:
		return true, nil
	}
}
