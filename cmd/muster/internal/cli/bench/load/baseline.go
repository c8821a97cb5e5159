package load

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/internal/protocol"
)

const (
	baselineBytes = 400
	// stillInFlight is what a replicated stream may answer to an append that follows an acknowledgement closely.
	stillInFlight jetstream.ErrorCode = 10164
)

// baseline is the rate to compare with: clients that each append straight to a stream on the service's NATS server,
// with an expected sequence.
type baseline struct {
	js     jetstream.JetStream
	stream string
	last   []uint64 // for each client
}

func logStream(namespace protocol.Namespace) string { return "muster_" + string(namespace) + "_log_0" }

// openBaseline makes a stream with as many replicas as the log has. It returns nil if JetStream is out of reach.
func openBaseline(ctx context.Context, nc *nats.Conn, namespace protocol.Namespace, clients int) *baseline {
	js, err := jetstream.New(nc)
	if err != nil {
		return nil
	}
	log, err := js.Stream(ctx, logStream(namespace))
	if err != nil {
		return nil
	}
	b := &baseline{js: js, stream: "bench_" + rand.Text()[:8], last: make([]uint64, clients)}
	_, err = js.CreateStream(ctx, jetstream.StreamConfig{
		Name: b.stream, Subjects: []string{b.stream + ".*"}, Replicas: log.CachedInfo().Config.Replicas,
		MaxAge: time.Hour, // In case the measurement is killed.
	})
	if err != nil {
		return nil
	}
	return b
}

func (b *baseline) close() {
	_ = b.js.DeleteStream(context.Background(), b.stream) // Its messages age out otherwise.
}

// play is a [playFunc], in which a life is one append.
func (b *baseline) play(ctx context.Context, end time.Time) ([]time.Duration, error) {
	body := make([]byte, baselineBytes)
	return inSlots(ctx, len(b.last), func(ctx context.Context, i int) (took []time.Duration, err error) {
		subject := b.stream + "." + strconv.Itoa(i)
		for sent := time.Now(); sent.Before(end); sent = time.Now() {
			ack, err := b.js.Publish(ctx, subject, body, jetstream.WithExpectLastSequencePerSubject(b.last[i]))
			if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == stillInFlight {
				continue
			} else if err != nil {
				return nil, fmt.Errorf("the baseline's append: %w", err)
			}
			b.last[i], took = ack.Sequence, append(took, time.Since(sent))
		}
		return took, nil
	})
}

// readLog reads every message of a one-stream log through a consumer, decoding none, and returns their number.
func readLog(ctx context.Context, nc *nats.Conn, namespace protocol.Namespace) (int, error) {
	js, err := nc.JetStream() // Its push consumer is the quickest that the library has.
	if err != nil {
		return 0, err
	}
	log, err := js.StreamInfo(logStream(namespace))
	if err != nil {
		return 0, err
	}
	left, done := log.State.Msgs, make(chan struct{})
	sub, err := js.Subscribe("", func(*nats.Msg) {
		if left--; left == 0 {
			close(done)
		}
	}, nats.BindStream(log.Config.Name), nats.OrderedConsumer())
	if err != nil {
		return 0, err
	}
	select {
	case <-done:
	case <-ctx.Done():
	}
	return int(log.State.Msgs), cmp.Or(ctx.Err(), sub.Unsubscribe())
}
