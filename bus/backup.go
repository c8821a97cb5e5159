package bus

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/nats-io/nats.go"

	"github.com/muster/muster/bus/internal/erasure"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/access"
	"github.com/muster/muster/internal/protocol"
)

const (
	backupFormat = 2
	// A page of keys ends after backupPageKeys, or once it has backupKeyBytes, which leaves room for the largest value.
	backupPageKeys = 500
	backupKeyBytes = 64 << 10
)

// backupLine is one line of a backup, which is gzipped JSON lines: a header, each stored message, each key that
// [store.KV.Saves], and an end. The keys come last, so that they include every catalog version that a record names.
type backupLine struct {
	Format    int     `json:"muster_backup,omitzero"`
	Retention float64 `json:"retention,omitzero"` // in seconds

	Aggregate string         `json:"lobby,omitzero"` // its key
	Record    jsontext.Value `json:"record,omitzero"`
	Secret    string         `json:"secret,omitzero"`
	FollowUps string         `json:"follow_ups,omitzero"`

	// Unreadable counts records that belong here, but whose checksums were wrong.
	Unreadable uint64 `json:"unreadable,omitzero"`

	Key string `json:"key,omitzero"`
	// Store names the key's key-value store, unless that is the meta store.
	Store string `json:"store,omitzero"`
	// Data is a key's value, or a stored message that is not a JSON object.
	Data []byte `json:"data,omitzero"`

	End bool `json:"end,omitzero"`
}

// Backup writes the namespace's records and catalogs, as they are when it begins, whether or not a service is
// running. The connection needs the service's rights. A backup holds the verifiers of passwords.
// Backup refuses a store that has lost data, unless [Config.AcceptDataLoss] is set.
func Backup(ctx context.Context, nc *nats.Conn, cfg Config, w io.Writer) error {
	s, err := openExisting(ctx, nc, &cfg)
	if err != nil {
		return err
	}
	defer s.Close()
	loss, _, err := findLoss(ctx, s)
	if err != nil {
		return err
	}
	if err := loss.Err(); err != nil && !cfg.AcceptDataLoss {
		return err
	}
	erasures, err := erasure.Open(ctx, s, func(_ context.Context, _ domain.LobbyID, change func()) error {
		change() // No lobby is in memory here.
		return nil
	})
	if err != nil {
		return err
	}
	for cursor := new(""); cursor != nil; {
		page, err := readBackupPage(ctx, s, erasures, *cursor)
		if err != nil {
			return err
		}
		if _, err := w.Write(page.Data); err != nil {
			return fmt.Errorf("writing the backup: %w", err)
		}
		cursor = page.Cursor
	}
	return nil
}

// openExisting opens a store for a tool, which must not create one.
func openExisting(ctx context.Context, nc *nats.Conn, cfg *Config) (*store.Store, error) {
	if err := cfg.complete(); err != nil {
		return nil, err
	}
	existing := cfg.store()
	existing.MustExist = true
	return store.Open(ctx, nc, existing)
}

func (s *Service) serveBackup(ctx context.Context, r *request) ([]byte, error) {
	if !strings.HasPrefix(r.inbox, access.AdminInbox+".") {
		return nil, domain.Refuse(domain.CodeUnauthorized, "a backup goes only to an inbox under %s, which other roles cannot read", access.AdminInbox)
	}
	return handle(func(s *Service, ctx context.Context, req protocol.PageRequest) (protocol.BackupReply, error) {
		if err := s.refreshErasures(ctx); err != nil {
			return protocol.BackupReply{}, err
		}
		if req.Cursor == "" {
			if err := s.store.CheckKeys(ctx); err != nil {
				return protocol.BackupReply{}, err
			}
		}
		return readBackupPage(ctx, s.store, s.data.erasures, req.Cursor)
	})(s, ctx, r)
}

// keyCursor begins the cursor of a page of keys. It goes on with a sequence and an index into [store.Store.KVs].
const keyCursor = "catalogs:"

// readBackupPage returns one gzip member. Members end to end are a gzip file.
func readBackupPage(ctx context.Context, s *store.Store, erasures *erasure.List, cursor string) (page protocol.BackupReply, err error) {
	out := newBackupPage(erasures)
	if cursor == "" {
		out.add(backupLine{Format: backupFormat, Retention: s.Streams()[0].Retention().Seconds()})
	}
	if after, atKeys := strings.CutPrefix(cursor, keyCursor); atKeys {
		page.Cursor, err = backUpKeys(ctx, s, after, out.add)
	} else {
		page.Cursor, err = backUpRecords(ctx, s, cursor, out)
	}
	page.Data = out.finish()
	return page, err
}

func backUpRecords(ctx context.Context, s *store.Store, text string, out *backupPage) (*string, error) {
	cursor, err := openCursor(ctx, s, text, (*store.Stream).End)
	if err != nil {
		return nil, err
	}
	if i := cursor.stream(); i >= 0 {
		cursor[i][0], err = backUpStream(ctx, s.Streams()[i], cursor[i][0], cursor[i][1], out)
	}
	if cursor.done() {
		return new(keyCursor + "0"), err
	}
	return new(cursor.String()), err
}

// backUpStream adds a page of the records from after to end, with erased players masked, and returns how far it got.
func backUpStream(ctx context.Context, stream *store.Stream, after, end store.Sequence, out *backupPage) (store.Sequence, error) {
	stream.InvalidateEnd() // Another worker may have made the cursor.
	var gaps [][2]store.Sequence
	first, full := after, false
	err := stream.Scan(ctx, "", after, func(entry store.Entry) bool {
		full = after > first && !out.hasRoom(len(entry.Data)+len(entry.FollowUps))
		if full || entry.Sequence > end {
			return false
		}
		if entry.Sequence > after+1 {
			gaps = append(gaps, [2]store.Sequence{after + 1, entry.Sequence - 1})
		}
		if entry.IsMark() {
			out.skip(entry)
		} else {
			out.add(recordLine(entry))
		}
		after = entry.Sequence
		return after < end
	})
	if err != nil {
		return after, err
	}
	if !full && after < end {
		gaps, after = append(gaps, [2]store.Sequence{after + 1, end}), end
	}
	unreadable, err := stream.Unreadable(ctx, gaps)
	if unreadable > 0 {
		out.add(backupLine{Unreadable: unreadable})
	}
	return after, err
}

func recordLine(entry store.Entry) backupLine {
	line := backupLine{Aggregate: entry.Key, Record: entry.Data, Secret: entry.Secret, FollowUps: entry.FollowUps}
	if line.Record.Kind() != '{' || !line.Record.IsValid() {
		line.Record, line.Data = nil, entry.Data
	}
	return line
}

func backUpKeys(ctx context.Context, s *store.Store, text string, add func(backupLine)) (*string, error) {
	sequence, index, _ := strings.Cut(text, ":")
	after, errAfter := strconv.ParseUint(sequence, 10, 63)
	number, errNumber := strconv.ParseUint(cmp.Or(index, "0"), 10, 8)
	kvs := s.KVs()
	if errAfter != nil || errNumber != nil || int(number) >= len(kvs) {
		return nil, errBadCursor
	}
	kv, name := kvs[number], ""
	if kv != s.Meta {
		name = kv.Name()
	}
	size, keys, full := 0, 0, false
	err := kv.Scan(ctx, store.Sequence(after), func(key store.Key) bool {
		if len(key.Value) > 0 && kv.Saves(key.Name) {
			add(backupLine{Store: name, Key: key.Name, Data: key.Value})
			size, keys = size+len(key.Value), keys+1
		}
		after, full = uint64(key.Sequence), size >= backupKeyBytes || keys == backupPageKeys
		return !full
	})
	if err != nil {
		return nil, err
	}
	if !full {
		next := slices.IndexFunc(kvs[number+1:], (*store.KV).Saved)
		if next < 0 {
			add(backupLine{End: true})
			return nil, nil
		}
		after, number = 0, number+1+uint64(next)
	}
	return new(fmt.Sprintf("%s%d:%d", keyCursor, after, number)), nil
}
