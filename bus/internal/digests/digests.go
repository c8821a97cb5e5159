// Package digests sends other workers numbers that can wait a moment, many to a message.
package digests

import (
	"encoding/binary"
	"iter"
	"sync"
	"time"
)

// delay is how long a number waits for others. It is well under the period of a follower.
const delay = 20 * time.Millisecond

// Sender gathers numbers by subject. It costs nothing while it has none.
type Sender struct {
	publish func(subject string, data []byte)

	mu      sync.Mutex
	pending map[string][]byte
}

// NewSender returns a sender that publishes its digests with the given function.
func NewSender(publish func(subject string, data []byte)) *Sender { return &Sender{publish: publish} }

// Add puts a number in the next digest for a subject.
func (s *Sender) Add(subject string, number uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pending == nil {
		s.pending = map[string][]byte{}
		time.AfterFunc(delay, s.Flush)
	}
	s.pending[subject] = binary.AppendUvarint(s.pending[subject], number)
}

// Flush publishes what has been gathered.
func (s *Sender) Flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for subject, data := range s.pending {
		s.publish(subject, data)
	}
	s.pending = nil
}

// Numbers yields the numbers in a digest.
func Numbers(digest []byte) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for {
			number, size := binary.Uvarint(digest)
			if size <= 0 || !yield(number) {
				return
			}
			digest = digest[size:]
		}
	}
}
