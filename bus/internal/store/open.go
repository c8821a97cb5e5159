package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/wire"
)

const (
	formatVersion = 1
	formatKey     = "format"
	// A cluster's log has several streams so that it has several leaders. One server does best with one.
	clusterStreams = 4
	claimLifetime  = 24 * time.Hour
)

// oldestServer is the first release with atomic batches.
var oldestServer = []int{2, 12}

// format is fixed when a store is created.
type format struct {
	Version   int  `json:"version"`
	Streams   int  `json:"streams"`
	Clustered bool `json:"clustered"`
}

// Open opens the namespace's store, creating what is missing. An error that is not [Permanent] may pass once
// the cluster has formed. The caller closes the store.
func Open(ctx context.Context, nc *nats.Conn, cfg Config) (*Store, error) {
	if !nc.IsConnected() {
		return nil, errors.New("not connected to NATS")
	}
	if err := checkServer(nc.ConnectedServerVersion()); err != nil {
		return nil, err
	}
	js, err := jetstream.New(nc, jetstream.WithPublishAsyncTimeout(appendTimeout))
	if err != nil {
		return nil, fmt.Errorf("opening JetStream: %w", err)
	}
	s := &Store{namespace: cfg.Namespace, nc: nc, js: js}
	if err := s.open(ctx, cfg); err != nil {
		return nil, classify(err)
	}
	var background context.Context
	background, s.stop = context.WithCancel(context.Background())
	for _, stream := range s.streams {
		if cfg.Synced && stream.replicas == nil {
			stream.waiting = make(chan *write, maxBatch)
			s.running.Go(func() { stream.commitGroups(background) })
		}
		s.running.Go(func() { stream.watchUsage(background) })
	}
	return s, nil
}

func checkServer(version string) error {
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || slices.Compare([]int{major, minor}, oldestServer) < 0 {
		return Permanent{fmt.Errorf("the NATS server is version %s, and Muster needs %d.%d.0 or later", version, oldestServer[0], oldestServer[1])}
	}
	return nil
}

func (s *Store) open(ctx context.Context, cfg Config) (err error) {
	clustered := s.nc.ConnectedClusterName() != ""
	wanted, replicas := format{Version: formatVersion, Streams: 1, Clustered: clustered}, 1
	if clustered {
		wanted.Streams, replicas = clusterStreams, 3
	}
	if cfg.MustExist {
		if _, err := s.js.KeyValue(ctx, s.name("meta")); err != nil {
			return fmt.Errorf("finding the store of the namespace %s: %w", s.namespace, err)
		}
	}
	s.Meta, err = s.openKV(ctx, "meta", cmp.Or(cfg.Replicas, replicas), 0)
	if err != nil {
		return err
	}
	found, err := s.loadFormat(ctx, wanted)
	if err != nil {
		return err
	}
	if cfg.Replicas != 0 && cfg.Replicas != s.Meta.copies {
		return Permanent{fmt.Errorf("the store has %d replicas, not %d: back it up and restore it to change that", s.Meta.copies, cfg.Replicas)}
	}
	replicas = s.Meta.copies
	s.Leases, err = s.openKV(ctx, "leases", replicas, 0)
	if err != nil {
		return err
	}
	s.Claims, err = s.openKV(ctx, "claims", replicas, min(claimLifetime, cfg.Retention))
	if err != nil {
		return err
	}
	for index := range found.Streams {
		stream, err := s.openStream(ctx, index, s.streamConfig(index, found.Streams, replicas, cfg.Retention))
		if err != nil {
			return err
		}
		s.streams = append(s.streams, stream)
	}
	return nil
}

// loadFormat returns the store's format. A new store is given the wanted one.
func (s *Store) loadFormat(ctx context.Context, wanted format) (format, error) {
	stored, _, err := s.Meta.Peek(ctx, formatKey)
	if err == nil && stored == nil {
		_, err = s.Meta.Swap(ctx, formatKey, jsonout.Value(nil, wanted), 0)
		return wanted, err
	}
	var found format
	switch {
	case err != nil:
	case json.Unmarshal(stored, &found) != nil && found.Version <= formatVersion:
		err = Permanent{errors.New("the store's format marker cannot be read")}
	case found.Version > formatVersion:
		err = Permanent{fmt.Errorf("the store has format %d, from a newer Muster: this one reads up to format %d", found.Version, formatVersion)}
	case found.Streams < 1 || found.Streams > wire.Buckets:
		err = Permanent{fmt.Errorf("the store's format marker gives %d streams", found.Streams)}
	case found.Clustered != wanted.Clustered:
		err = Permanent{errors.New("a store cannot move between one server and a cluster in place: use muster backup and muster restore")}
	}
	return found, err
}

func (s *Store) name(part string) string { return "muster_" + string(s.namespace) + "_" + part }

func (s *Store) streamConfig(index, of, replicas int, retention time.Duration) jetstream.StreamConfig {
	subjects := []string{s.namespace.Own("log.*.*")}
	if of > 1 {
		subjects = nil
		for bucket := index; bucket < wire.Buckets; bucket += of {
			subjects = append(subjects, s.namespace.Own("log."+strconv.Itoa(bucket)+".*"))
		}
	}
	return jetstream.StreamConfig{
		Name: s.name("log_" + strconv.Itoa(index)), Subjects: subjects, Storage: jetstream.FileStorage, Replicas: replicas,
		MaxAge: retention, Discard: jetstream.DiscardNew, AllowDirect: true, AllowAtomicPublish: true,
		Duplicates: time.Second, // Unused, but it must not exceed any retention.
	}
}

func (s *Store) openStream(ctx context.Context, index int, config jetstream.StreamConfig) (*Stream, error) {
	handle, err := s.js.Stream(ctx, config.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		handle, err = s.js.CreateStream(ctx, config)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the stream %s with %d replicas: %w", config.Name, config.Replicas, err)
	}
	stream := &Stream{store: s, name: config.Name}
	if handle.CachedInfo().Config.Replicas > 1 {
		stream.replicas = newReplicas(s, config.Name, s.namespace.Own("log."+strconv.Itoa(index)+"."+markName))
	}
	_, err = stream.refresh(ctx)
	return stream, err
}
