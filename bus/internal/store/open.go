package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/protocol"
)

const (
	formatVersion = 2
	formatKey     = "format"
	// A cluster's log has several streams so that it has several leaders. One server does best with one.
	clusterStreams  = 4
	clusterReplicas = 3
)

// format is fixed when a store is created, apart from [Store.Upgrade].
type format struct {
	Version   int  `json:"version"`
	Streams   int  `json:"streams"`
	Clustered bool `json:"clustered"`
}

// Open opens the namespace's store, creating what is missing. An error that is not [Permanent] may pass once
// the cluster has formed. The caller closes the store.
func Open(ctx context.Context, nc *nats.Conn, cfg Config) (*Store, error) {
	if err := checkServer(nc); err != nil {
		return nil, err
	}
	js, err := jetstream.New(nc, jetstream.WithPublishAsyncTimeout(appendTimeout))
	if err != nil {
		return nil, fmt.Errorf("opening JetStream: %w", err)
	}
	s := &Store{cfg: cfg, namespace: cfg.Namespace, nc: nc, js: js}
	if err := s.open(ctx); err != nil {
		return nil, classify(err)
	}
	s.background, s.stop = context.WithCancel(context.Background())
	for _, stream := range s.streams {
		if cfg.Synced && stream.replicas == nil {
			stream.commitInGroups(s)
		}
		s.running.Go(func() { stream.watchUsage(s.background) })
	}
	for _, kv := range []*KV{s.Claims, s.Careers} { // Many players write these at once.
		if cfg.Synced && kv.replicas == nil && !cfg.MustExist && kv.allowBatches(ctx) == nil {
			kv.commitInGroups(s)
		}
	}
	return s, nil
}

func (s *Store) open(ctx context.Context) (err error) {
	s.account, err = s.readAccount(ctx)
	if err != nil {
		return err
	}
	if err := s.openMeta(ctx); err != nil {
		return err
	}
	s.format, err = s.loadFormat(ctx)
	if err != nil {
		return err
	}
	replicas := s.Meta.copies
	if s.cfg.Replicas != 0 && s.cfg.Replicas != replicas {
		return permanentf("the store has %d replicas, not %d: back it up and restore it to change that", replicas, s.cfg.Replicas)
	}
	for _, described := range s.keyStores()[1:] {
		if err := s.openKV(ctx, described, replicas); err != nil {
			return err
		}
	}
	for index := range s.format.Streams {
		stream, err := s.openStream(ctx, index, s.streamConfig(index, s.format.Streams, replicas))
		if err != nil {
			return err
		}
		s.streams = append(s.streams, stream)
	}
	return nil
}

// openMeta opens the first part of a store, whose number of replicas the other parts follow.
func (s *Store) openMeta(ctx context.Context) error {
	_, err := s.js.KeyValue(ctx, s.name("meta"))
	exists := err == nil
	isNew := errors.Is(err, jetstream.ErrBucketNotFound)
	if isNew && s.cfg.MustExist { // A store that has lost the whole of its meta store still has its leases.
		_, err = s.js.KeyValue(ctx, s.name("leases"))
		isNew = false
	}
	if err != nil && !isNew {
		return fmt.Errorf("finding the store of the namespace %s: %w", s.namespace, err)
	}
	if err := s.checkTraceFlaw(exists); err != nil {
		return err
	}
	replicas := s.cfg.Replicas
	if !exists && replicas == 0 {
		clustered, err := s.clustered(ctx)
		if err != nil {
			return err
		}
		if clustered {
			replicas = clusterReplicas
		}
	}
	return s.openKV(ctx, s.keyStores()[0], cmp.Or(replicas, 1))
}

// loadFormat returns the store's format, having written it if the store is new.
func (s *Store) loadFormat(ctx context.Context) (found format, err error) {
	stored, _, err := s.Meta.Peek(ctx, formatKey)
	switch {
	case err != nil:
		return found, err
	case stored == nil:
		return s.createFormat(ctx)
	case json.Unmarshal(stored, &found) != nil && found.Version <= formatVersion:
		return found, permanentf("the store's format marker cannot be read")
	case found.Version > formatVersion:
		return found, permanentf("the store has format %d, from a newer Muster: this one reads up to format %d", found.Version, formatVersion)
	case found.Streams < 1 || found.Streams > protocol.Buckets:
		return found, permanentf("the store's format marker gives %d streams", found.Streams)
	}
	return found, s.checkKind(ctx, found)
}

func (s *Store) createFormat(ctx context.Context) (format, error) {
	clustered, err := s.clustered(ctx)
	if err != nil {
		return format{}, err
	}
	created := format{Version: formatVersion, Streams: 1, Clustered: clustered}
	if clustered {
		created.Streams = clusterStreams
	}
	if _, err := s.Meta.confirmMissing(ctx, formatKey); errors.Is(err, ErrUnreadable) {
		return created, nil // [Store.FindLoss] reports the marker, and [Store.AcceptLoss] writes it again.
	}
	_, err = s.Meta.Swap(ctx, formatKey, jsonout.Value(nil, created), 0)
	return created, err
}

// checkKind refuses a store that was made on one server and is now on a cluster, or the reverse.
func (s *Store) checkKind(ctx context.Context, found format) error {
	named := s.nc.ConnectedClusterName() != ""
	// The first release took a single server with a leaf-node remote for a cluster. Such a store works there as it is.
	if found.Clustered == named || found.Streams == clusterStreams && s.Meta.copies == 1 {
		return nil
	}
	clustered, err := s.clustered(ctx)
	if err == nil && clustered != found.Clustered {
		return permanentf("a store cannot move between one server and a cluster in place: use muster backup and muster restore")
	}
	return err
}

func (s *Store) name(part string) string { return "muster_" + string(s.namespace) + "_" + part }

func (s *Store) streamConfig(index, of, replicas int) jetstream.StreamConfig {
	subjects := []string{s.namespace.Own("log.*.*")}
	if of > 1 {
		subjects = nil
		for bucket := index; bucket < protocol.Buckets; bucket += of {
			subjects = append(subjects, s.namespace.Own("log."+strconv.Itoa(bucket)+".*"))
		}
	}
	return jetstream.StreamConfig{
		Name: s.name("log_" + strconv.Itoa(index)), Subjects: subjects, Storage: jetstream.FileStorage, Replicas: replicas,
		MaxAge: s.cfg.Retention, MaxBytes: s.firstSize(replicas), Discard: jetstream.DiscardNew, AllowDirect: true, AllowAtomicPublish: true,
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
	own := s.namespace.Own("log." + strconv.Itoa(index) + ".")
	stream := &Stream{writer: writer{nc: s.nc}, store: s, name: config.Name, padSubject: own + padName}
	if handle.CachedInfo().Config.Replicas > 1 {
		stream.replicas = newReplicas(s, config.Name, own+markName)
	}
	_, err = stream.refresh(ctx)
	return stream, err
}
