package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// KV is a key-value bucket whose reads come from its leader. JetStream's own Get may come from a follower that is behind.
type KV struct {
	store    *Store
	kv       jetstream.KeyValue
	replicas int
}

func (s *Store) openKV(ctx context.Context, part string, replicas int, lifetime time.Duration) (*KV, error) {
	kv, err := s.js.KeyValue(ctx, s.name(part))
	if errors.Is(err, jetstream.ErrBucketNotFound) {
		kv, err = s.js.CreateKeyValue(ctx, jetstream.KeyValueConfig{
			Bucket: s.name(part), Storage: jetstream.FileStorage, Replicas: replicas, TTL: lifetime,
		})
	}
	var status jetstream.KeyValueStatus
	if err == nil {
		status, err = kv.Status(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the bucket %s with %d replicas: %w", s.name(part), replicas, err)
	}
	return &KV{store: s, kv: kv, replicas: status.Config().Replicas}, nil
}

func (k *KV) stream() string { return "KV_" + k.kv.Bucket() }

func (k *KV) prefix() string { return "$KV." + k.kv.Bucket() + "." }

// Get returns a key's value, or nil if it has none, and the sequence that a [KV.Swap] must expect.
func (k *KV) Get(ctx context.Context, key string) ([]byte, Sequence, error) {
	msg, err := k.store.askLeader(ctx, k.stream(), messageQuery{Last: k.prefix() + key})
	if err != nil || msg == nil {
		return nil, 0, err
	}
	if len(msg.Data) == 0 {
		return nil, msg.Sequence, nil
	}
	return msg.Data, msg.Sequence, nil
}

// Next returns the first key under a pattern that was written after a sequence, or "" if there is none.
func (k *KV) Next(ctx context.Context, pattern string, after Sequence) (key string, value []byte, at Sequence, err error) {
	msg, err := k.store.askLeader(ctx, k.stream(), messageQuery{From: after + 1, Next: k.prefix() + pattern})
	if err != nil || msg == nil {
		return "", nil, 0, err
	}
	return msg.Subject[len(k.prefix()):], msg.Data, msg.Sequence, nil
}

// Put sets a key. The value is not empty.
func (k *KV) Put(ctx context.Context, key string, value []byte) error {
	ctx, cancel := context.WithTimeout(ctx, appendTimeout)
	defer cancel()
	_, err := k.kv.Put(ctx, key, value)
	return explain("writing "+key, err)
}

// Swap sets a key if it is still at the expected sequence, and otherwise fails with [ErrConflict].
func (k *KV) Swap(ctx context.Context, key string, value []byte, expected Sequence) (Sequence, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	at, err := k.kv.Update(ctx, key, value, uint64(expected))
	return Sequence(at), explain("writing "+key, err)
}

// Delete removes a key's value.
func (k *KV) Delete(ctx context.Context, key string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return explain("deleting "+key, k.kv.Delete(ctx, key))
}
