package store

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/natsext"

	"github.com/muster/muster/internal/jsonout"
)

const (
	pageRecords = 2000
	pageBytes   = 1 << 20

	pendingHeader      = "Nats-Num-Pending"
	lastSequenceHeader = "Nats-Last-Sequence"
	statusHeader       = "Status"
)

var errLostMessage = errors.New("a message was lost on its way")

// batch gives take the next messages of a subject, or of any, from any replica. It reports whether that one has more.
// After an error, what take was given does not count.
//
// NATS skips a message whose checksum is wrong. The checksum does not cover the length of the headers, though, so NATS
// gives out a message with a damaged length, cut in the wrong place. batch skips that one too.
func (s *Store) batch(ctx context.Context, stream, subject string, after Sequence, take func(*jetstream.RawStreamMsg)) (more bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	query := jsonout.Value(nil, messageQuery{From: after + 1, Next: subject, Batch: pageRecords, MaxBytes: pageBytes})
	api := strings.TrimSuffix(cmp.Or(s.js.Options().APIPrefix, jetstream.DefaultAPIPrefix), ".")
	msgs, err := natsext.RequestMany(ctx, s.nc, api+".DIRECT.GET."+stream, query)
	if err != nil {
		return false, fmt.Errorf("reading %s: %w", stream, err)
	}
	var previous Sequence
	skipped := false
	for msg, err := range msgs {
		if err != nil {
			return false, fmt.Errorf("reading %s: %w", stream, err)
		}
		status := msg.Header.Get(statusHeader)
		isStatus := status != "" && len(msg.Data) == 0
		switch {
		case isStatus && status == "404":
			return false, nil
		case isStatus && status != "204":
			return false, fmt.Errorf("reading %s: NATS answered %s %s", stream, status, msg.Header.Get("Description"))
		case !isStatus && msg.Header.Get(jetstream.StreamHeader) != stream:
			skipped = true
			continue
		case sequenceIn(msg, lastSequenceHeader) != previous && !skipped:
			return false, fmt.Errorf("reading %s: %w", stream, errLostMessage)
		case isStatus:
			return more && previous > 0, nil
		}
		previous, more, skipped = sequenceIn(msg, jetstream.SequenceHeader), msg.Header.Get(pendingHeader) != "0", false
		take(storedIn(msg))
	}
	if previous > 0 { // The rest timed out, and the caller asks for it again.
		return more, nil
	}
	return false, fmt.Errorf("reading %s: %w", stream, nats.ErrTimeout)
}

// storedIn returns the message that a direct get has answered with.
func storedIn(answer *nats.Msg) *jetstream.RawStreamMsg {
	stored, _ := time.Parse(time.RFC3339Nano, answer.Header.Get(jetstream.TimeStampHeaer)) // NATS has just written it.
	at := sequenceIn(answer, jetstream.SequenceHeader)
	return &jetstream.RawStreamMsg{Subject: answer.Header.Get(jetstream.SubjectHeader), Sequence: uint64(at), Time: stored, Header: answer.Header, Data: answer.Data}
}

// isCutWrongly reports whether damage to the length of the message's headers has moved the start of its body.
func (m *storedMessage) isCutWrongly() bool {
	_, rest, ended := bytes.Cut(m.Header, []byte("\r\n\r\n"))
	return len(m.Header) > 0 && (!ended || len(rest) > 0)
}
