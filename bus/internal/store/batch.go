package store

import (
	"crypto/rand"
	"strconv"

	"github.com/nats-io/nats.go"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

// batchIDBytes is short because the id is stored with each record.
const batchIDBytes = 12

// batch sends a group of writes as one atomic batch. The library's PublishMsgBatch needs the whole group at once, and
// copies the headers of each message.
type batch struct {
	nc       *nats.Conn
	envelope *nats.Msg
	sent     int
	err      error
}

func (s *writer) newBatch() *batch { return &batch{nc: s.nc} }

// next puts the first write that has not been sent in the envelope.
func (b *batch) next(group []*write) *nats.Msg {
	if b.sent == 0 {
		b.envelope = newEnvelope()
		b.envelope.Header[jetstreamext.BatchIDHeader] = []string{rand.Text()[:batchIDBytes]}
		b.envelope.Header[jetstreamext.BatchSeqHeader] = []string{""}
	}
	group[b.sent].msg.putIn(b.envelope)
	b.sent++
	b.envelope.Header[jetstreamext.BatchSeqHeader][0] = strconv.Itoa(b.sent)
	return b.envelope
}

// stage sends what a growing group has so far, but for its last write. The server stores nothing before the commit.
func (b *batch) stage(group []*write) {
	for b.err == nil && b.sent < len(group)-1 {
		b.err = b.nc.PublishMsg(b.next(group))
	}
}

// commit sends the rest of the group, and returns the sequence of its last record.
func (b *batch) commit(group []*write) (Sequence, error) {
	if b.stage(group); b.err != nil {
		return 0, b.err
	}
	last := b.next(group)
	last.Header[jetstreamext.BatchCommitHeader] = []string{"1"}
	reply, err := b.nc.RequestMsg(last, appendTimeout)
	at, err := acknowledged(reply, err)
	if err == nil {
		err = checkWhole(reply.Data, last.Header.Get(jetstreamext.BatchIDHeader), len(group))
	}
	return at, err
}

// checkWhole fails unless an acknowledgement is for all of a batch. Each record's sequence is counted back from the last.
func checkWhole(reply []byte, id string, size int) error {
	var ack struct {
		Batch string `json:"batch"`
		Count int    `json:"count"`
	}
	if decodeReply(reply, &ack) != nil || ack.Batch != id || ack.Count != size {
		return jetstreamext.ErrInvalidBatchAck
	}
	return nil
}
