package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/gzip"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/bus/internal/engine"
	"github.com/muster/muster/bus/internal/lease"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/internal/protocol"
)

const (
	// restoringKey is set while a restore runs, so that half of one is never served.
	restoringKey  = "restoring"
	restoreAtOnce = 256
	restoreBytes  = 4 << 20
)

func checkRestored(ctx context.Context, s *store.Store) error {
	marker, _, err := s.Meta.Get(ctx, restoringKey)
	if marker != nil {
		return store.Permanent{Err: errors.New("a restore into this store did not finish: run muster restore again")}
	}
	return err
}

// Restore reads what [Backup] wrote into a store that has no records and no running service, and returns how many
// records it stored. The store takes the backup's retention, counted from now. After a failure no service starts
// on the store until Restore has been run again.
func Restore(ctx context.Context, nc *nats.Conn, cfg Config, backup io.Reader) (records int, err error) {
	in, header, err := openBackup(backup)
	if err != nil {
		return 0, err
	}
	cfg.Retention = time.Duration(math.Round(header.Retention*1000)) * time.Millisecond
	if err := cfg.complete(); err != nil {
		return 0, err
	}
	if !cfg.Embedded {
		if err := checkNotEmbedded(nc, cfg.Namespace); err != nil {
			return 0, err
		}
	}
	var s *store.Store
	err = patiently(ctx, &cfg, func(ctx context.Context) (err error) {
		s, err = store.Open(ctx, nc, cfg.store())
		return err
	})
	if err != nil {
		return 0, err
	}
	defer s.Close()
	if err := beginRestore(ctx, s, &cfg); err != nil {
		return 0, err
	}
	records, err = restoreLines(ctx, s, in)
	if err != nil {
		return records, err
	}
	return records, s.Meta.Delete(ctx, restoringKey)
}

func openBackup(backup io.Reader) (in *jsontext.Decoder, header backupLine, err error) {
	unpacked, err := gzip.NewReader(backup)
	if err == nil {
		in = jsontext.NewDecoder(unpacked)
		err = json.UnmarshalDecode(in, &header)
	}
	switch {
	case header.Format > backupFormat:
		return nil, header, fmt.Errorf("the backup has format %d, from a newer Muster: this one reads up to format %d", header.Format, backupFormat)
	case err != nil || header.Format < 1:
		return nil, header, errors.New("this is not a file that muster backup wrote")
	}
	return in, header, nil
}

func beginRestore(ctx context.Context, s *store.Store, cfg *Config) error {
	if err := checkNoOldWorkers(ctx, s, cfg); err != nil {
		return err
	}
	switch running, err := lease.AnyRunning(ctx, s.Conn(), protocol.Namespace(cfg.Namespace), s.Leases); {
	case err != nil:
		return err
	case running:
		return errors.New("workers are running on that store: stop them first")
	}
	unfinished, _, err := s.Meta.Get(ctx, restoringKey)
	for _, stream := range s.Streams() {
		switch {
		case err != nil:
		case unfinished != nil:
			err = stream.Purge(ctx)
		default:
			err = checkEmpty(ctx, stream)
		}
	}
	if err == nil {
		err = s.Meta.Put(ctx, restoringKey, []byte("true"))
	}
	if err != nil {
		return err
	}
	// Whatever the store knew of its earlier records no longer holds.
	loss, checkpoints, err := findLoss(ctx, s)
	if err != nil {
		return err
	}
	clear(loss.Whole)
	if err := acceptLoss(ctx, s, loss, checkpoints); err != nil {
		return err
	}
	if err := s.Upgrade(ctx); err != nil {
		return err
	}
	return s.SetLimits(ctx, cfg.Retention, cfg.MaxStore)
}

func checkEmpty(ctx context.Context, stream *store.Stream) error {
	empty := true
	err := stream.Scan(ctx, "", 0, func(entry store.Entry) bool {
		empty = entry.IsMark()
		return empty
	})
	if !empty {
		return errors.New("that store already has records, and a restore needs an empty one")
	}
	return err
}

// restoreBatch is records and keys that are stored together.
type restoreBatch struct {
	records     []store.Entry
	keys        map[*store.KV][]store.Key
	lines, size int
}

// keyShape is what NATS allows in a key.
var keyShape = regexp.MustCompile(`^[-/=\w]+(\.[-/=\w]+)*$`)

func (b *restoreBatch) addKey(s *store.Store, line backupLine) error {
	for _, kv := range s.KVs() {
		if kv.Name() == cmp.Or(line.Store, s.Meta.Name()) && kv.Saves(line.Key) && keyShape.MatchString(line.Key) {
			b.keys[kv] = append(b.keys[kv], store.Key{Name: line.Key, Value: line.Data})
			return nil
		}
	}
	return fmt.Errorf("the backup has the key %q, which this Muster does not know", line.Key)
}

func (b *restoreBatch) store(ctx context.Context, s *store.Store) error {
	err := s.Import(ctx, b.records)
	for kv, keys := range b.keys {
		if err == nil {
			err = kv.Import(ctx, keys)
		}
	}
	clear(b.keys)
	*b = restoreBatch{keys: b.keys}
	return err
}

func restoreLines(ctx context.Context, s *store.Store, in *jsontext.Decoder) (records int, err error) {
	kinds := storedKinds()
	waiting := restoreBatch{keys: map[*store.KV][]store.Key{}}
	var unreadable uint64
	for number := 2; err == nil; number++ {
		var line backupLine
		if err := json.UnmarshalDecode(in, &line); err != nil {
			return records, fmt.Errorf("the backup is cut short or damaged at line %d: %w", number, err)
		}
		switch {
		case line.End:
			// Reading on to the end of the file is what checks its last checksum.
			if _, err := in.ReadToken(); !errors.Is(err, io.EOF) {
				return records, errors.New("the backup is damaged at its end")
			}
			if unreadable > 0 {
				s.KeepEvidence(ctx, "backup", fmt.Sprintf("the backup lacks %d records, which could not be read when it was made", unreadable))
			}
			return records, waiting.store(ctx, s)
		case line.Unreadable > 0:
			unreadable += line.Unreadable
		case line.Key != "":
			err = waiting.addKey(s, line)
		case kinds.Of(engine.Key(line.Aggregate)) != nil:
			entry := store.Entry{Key: line.Aggregate, Data: append(line.Data, line.Record...), Secret: line.Secret, FollowUps: line.FollowUps}
			waiting.records, records = append(waiting.records, entry), records+1
		}
		waiting.lines, waiting.size = waiting.lines+1, waiting.size+len(line.Data)+len(line.Record)
		if err == nil && (waiting.lines == restoreAtOnce || waiting.size > restoreBytes) {
			err = waiting.store(ctx, s)
		}
	}
	return records, err
}
