package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// KV is one of JetStream's key-value stores. It has its own reads, because JetStream's may come from a replica that is behind.
type KV struct {
	keyStore
	writer
	store    *Store
	kv       jetstream.KeyValue
	stream   string
	prefix   string // of a key's subject
	copies   int
	replicas *replicas // nil if there is only one
}

const markKey = "mark"

func (s *Store) openKV(ctx context.Context, described keyStore, replicas int) error {
	part, lifetime := described.part, time.Duration(0)
	if described.life == expiring {
		lifetime = claimLifetime(s.cfg.Retention)
	}
	kv, err := s.js.KeyValue(ctx, s.name(part))
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		kv, err = s.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{
			Bucket: s.name(part), Storage: jetstream.FileStorage, Replicas: replicas, TTL: lifetime, MaxBytes: s.firstSize(replicas),
		})
	}
	var status jetstream.KeyValueStatus
	if err == nil {
		status, err = kv.Status(ctx)
	}
	if err != nil {
		return fmt.Errorf("opening the key-value store %s with %d replicas: %w", s.name(part), replicas, err)
	}
	k := &KV{keyStore: described, writer: writer{nc: s.nc}, store: s, kv: kv, stream: "KV_" + kv.Bucket(), prefix: "$KV." + kv.Bucket() + ".", copies: status.Config().Replicas}
	if k.copies > 1 {
		k.replicas = newReplicas(s, k.stream, k.prefix+markKey)
	}
	*described.field = k
	return nil
}

// Get returns a key's value, or nil if it has none, and the sequence that a [KV.Swap] must expect. It sees every
// write that has been acknowledged, which on a cluster costs a write of its own. For a key that is damaged it fails
// with [ErrUnreadable].
func (k *KV) Get(ctx context.Context, key string) ([]byte, Sequence, error) {
	msg, err := k.last(ctx, key)
	if msg == nil && err == nil {
		msg, err = k.confirmMissing(ctx, key)
	}
	return valueOf(msg, err)
}

// GetRecent is a quicker [KV.Get] that may take a damaged key for a missing one. It suits a key that was missing a moment ago.
func (k *KV) GetRecent(ctx context.Context, key string) ([]byte, Sequence, error) {
	return valueOf(k.last(ctx, key))
}

func (k *KV) last(ctx context.Context, key string) (*storedMessage, error) {
	if k.replicas == nil {
		return k.store.askLeader(ctx, k.stream, messageQuery{Last: k.prefix + key})
	}
	k.replicas.invalidate()
	return k.replicas.last(ctx, k.prefix+key)
}

// Peek is a quicker [KV.Get] that may be out of date just after an election, and takes a damaged key for a
// missing one. It suits a cache, or a value that a [KV.Swap] goes on to confirm.
func (k *KV) Peek(ctx context.Context, key string) ([]byte, Sequence, error) {
	return valueOf(k.store.askLeader(ctx, k.stream, messageQuery{Last: k.prefix + key}))
}

// PeekWhole is a [KV.Peek] that fails with [ErrUnreadable] for a key that is damaged.
func (k *KV) PeekWhole(ctx context.Context, key string) ([]byte, Sequence, error) {
	msg, err := k.store.askLeader(ctx, k.stream, messageQuery{Last: k.prefix + key})
	if msg == nil && err == nil {
		msg, err = k.confirmMissing(ctx, key)
	}
	return valueOf(msg, err)
}

func valueOf(msg *storedMessage, err error) ([]byte, Sequence, error) {
	if err != nil || msg == nil {
		return nil, 0, err
	}
	if len(msg.Data) == 0 {
		return nil, msg.Sequence, nil
	}
	return msg.Data, msg.Sequence, nil
}

// PeekNext returns the first key that begins with a prefix, which ends in a dot, and was written after a sequence. The key
// is "" if there is none. It may miss the newest keys just after an election, so it suits a caller who asks again.
func (k *KV) PeekNext(ctx context.Context, prefix string, after Sequence) (key string, at Sequence, err error) {
	msg, err := k.store.askLeader(ctx, k.stream, messageQuery{From: after + 1, Next: k.prefix + prefix + ">"})
	if err != nil || msg == nil {
		return "", 0, err
	}
	return msg.Subject[len(k.prefix):], msg.Sequence, nil
}

// Put sets a key. The value is not empty.
func (k *KV) Put(ctx context.Context, key string, value []byte) error {
	ctx, cancel := context.WithTimeout(ctx, appendTimeout)
	defer cancel()
	_, err := k.kv.Put(ctx, key, value)
	return explain("writing "+key, err)
}

// WithRoom calls write. If the store has a size and is full, it raises that and calls write again.
func (k *KV) WithRoom(ctx context.Context, write func() error) error {
	err := write()
	if !errors.Is(err, ErrFull) {
		return err
	}
	if k.store.update(ctx, k.stream, func(config *jetstream.StreamConfig, used int64) {
		if config.MaxBytes > 0 {
			config.MaxBytes = max(config.MaxBytes, used+2*newStreamSize)
		}
	}) != nil {
		return err
	}
	return write()
}

// Swap sets a key if it is still at the expected sequence, and otherwise fails with [ErrConflict].
func (k *KV) Swap(ctx context.Context, key string, value []byte, expected Sequence) (Sequence, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	at, err := k.write(ctx, fenced{subject: k.prefix + key, data: value, expected: expected})
	return at, explain("writing "+key, err)
}

// allowBatches lets the store's stream take atomic batches, which the library's key-value stores do not.
func (k *KV) allowBatches(ctx context.Context) error {
	return k.store.update(ctx, k.stream, func(config *jetstream.StreamConfig, _ int64) { config.AllowAtomicPublish = true })
}

// Delete removes a key's value.
func (k *KV) Delete(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return explain("deleting "+key, k.kv.Delete(ctx, key))
}
