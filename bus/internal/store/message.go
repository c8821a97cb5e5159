package store

import (
	"bytes"
	"context"
	"errors"
	"strconv"
	"sync"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	secretHeader    = "Muster-Secret"
	followUpsHeader = "Muster-Follow-Ups"
)

// fenced is a record or a key's value on its way to JetStream, with the sequence that its subject's last message must have.
type fenced struct {
	subject   string
	data      []byte
	secret    string
	followUps string
	expected  Sequence
}

// envelopes are messages that have the fence's header. The NATS library copies a message as it sends it, and making a
// new map of headers for each record would cost more than that.
var envelopes = sync.Pool{New: func() any { return newEnvelope() }}

func newEnvelope() *nats.Msg {
	return &nats.Msg{Header: nats.Header{jetstream.ExpectedLastSubjSeqHeader: {""}}}
}

// putIn replaces the record that an envelope holds.
func (f fenced) putIn(envelope *nats.Msg) {
	envelope.Subject, envelope.Data = f.subject, f.data
	envelope.Header[jetstream.ExpectedLastSubjSeqHeader][0] = strconv.FormatUint(uint64(f.expected), 10)
	setHeader(envelope.Header, secretHeader, f.secret)
	setHeader(envelope.Header, followUpsHeader, f.followUps)
}

func setHeader(header nats.Header, name, value string) {
	if value == "" {
		delete(header, name)
	} else {
		header[name] = []string{value}
	}
}

func (s *writer) writeAlone(ctx context.Context, record fenced) (Sequence, error) {
	envelope := envelopes.Get().(*nats.Msg)
	defer envelopes.Put(envelope)
	record.putIn(envelope)
	if ctx.Done() == nil { // The library's own timer costs less than a context.
		return acknowledged(s.nc.RequestMsg(envelope, appendTimeout))
	}
	ctx, cancel := context.WithTimeout(ctx, appendTimeout)
	defer cancel()
	return acknowledged(s.nc.RequestMsgWithContext(ctx, envelope))
}

// acknowledged reads the outcome of a publish.
func acknowledged(reply *nats.Msg, err error) (Sequence, error) {
	if err != nil {
		return 0, err
	}
	if at, stored := plainAck(reply.Data); stored {
		return at, nil
	}
	var ack struct {
		Sequence Sequence            `json:"seq"`
		Error    *jetstream.APIError `json:"error"`
	}
	switch err := decodeReply(reply.Data, &ack); {
	case err != nil:
		return 0, err
	case ack.Error != nil:
		return 0, ack.Error
	case ack.Sequence == 0:
		return 0, errors.New("the acknowledgement has no sequence")
	}
	return ack.Sequence, nil
}

// plainAck reads the usual acknowledgement, {"stream":"name","seq":7}, without the cost of a decoder. A refusal has the
// sequence 0.
func plainAck(reply []byte) (_ Sequence, stored bool) {
	_, rest, _ := bytes.Cut(reply, []byte(`"seq":`))
	digits, ends := bytes.CutSuffix(rest, []byte("}"))
	at, err := strconv.ParseUint(string(digits), 10, 64)
	return Sequence(at), ends && err == nil && at > 0 && bytes.HasPrefix(reply, []byte(`{"stream":`))
}
