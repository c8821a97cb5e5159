package store

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const logMark = "_muster.log.0." + markName

// deposed is a real stream that copies another only when told to. Writes go by subject, to the original, and reads
// by name, to the copy, just as they may when a replaced leader still answers.
type deposed struct {
	t              *testing.T
	store          *Store
	name           string
	original, copy jetstream.Stream
}

func depose(t *testing.T, s *Store, name, copyName string) *deposed {
	original, err := s.js.Stream(t.Context(), name)
	must(t, err)
	copied, err := s.js.CreateStream(t.Context(), jetstream.StreamConfig{
		Name: copyName, Subjects: []string{"copy.>"}, AllowDirect: true,
		SubjectTransform: &jetstream.SubjectTransformConfig{Source: "copy.>", Destination: ">"},
	})
	must(t, err)
	d := &deposed{t: t, store: s, name: copyName, original: original, copy: copied}
	d.catchUp()
	return d
}

func (d *deposed) catchUp() {
	ctx := d.t.Context()
	have, err := d.copy.Info(ctx)
	must(d.t, err)
	want, err := d.original.Info(ctx)
	must(d.t, err)
	for at := have.State.LastSeq + 1; at <= want.State.LastSeq; at++ {
		msg, err := d.original.GetMsg(ctx, at)
		if errors.Is(err, jetstream.ErrMsgNotFound) { // A key's old value keeps its place.
			msg, err = &jetstream.RawStreamMsg{Subject: "overwritten"}, nil
		}
		must(d.t, err)
		_, err = d.store.js.Publish(ctx, "copy."+msg.Subject, msg.Data)
		must(d.t, err)
	}
}

// want checks that a read fails while the copy is behind, and is right once the copy follows its original.
func (d *deposed) want(want string, read func(context.Context) (string, error)) {
	d.t.Helper()
	brief, cancel := context.WithTimeout(d.t.Context(), 100*time.Millisecond)
	defer cancel()
	if got, err := read(brief); err == nil {
		d.t.Errorf("from a server that is behind, got %q and no error", got)
	}
	var got string
	done := make(chan error)
	go func() {
		var err error
		got, err = read(d.t.Context())
		done <- err
	}()
	for {
		select {
		case err := <-done:
			if err != nil || got != want {
				d.t.Errorf("from a server that catches up, got %q, %v; want %q", got, err, want)
			}
			return
		default:
			d.catchUp()
		}
	}
}

func scanOf(stream *Stream, lobby string) func(context.Context) (string, error) {
	return func(ctx context.Context) (string, error) {
		var records []string
		err := stream.Scan(ctx, lobby, 0, func(entry Entry) bool {
			if !entry.IsMark() {
				records = append(records, string(entry.Data))
			}
			return true
		})
		return strings.Join(records, " "), err
	}
}

func appendTo(t *testing.T, stream *Stream, lobby, data string, expected Sequence) Sequence {
	t.Helper()
	at, err := stream.Append(t.Context(), Entry{Key: lobby, Data: []byte(data)}, expected)
	must(t, err)
	return at
}

func asReplicated(s *Store, name string) *Stream {
	stream := &Stream{writer: writer{nc: s.nc}, store: s, name: name, replicas: newReplicas(s, name, logMark)}
	stream.reading.Store(s.streams[0].reading.Load())
	return stream
}

func TestAReplacedLeaderHidesNoRecord(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ name, lobby, want string }{
		{"a new lobby", "new", "n1"}, {"an old lobby", "old", "o1 o2"}, {"the whole log", "", "o1 n1 o2"},
	} {
		for _, writer := range []string{"this process", "a former owner"} {
			t.Run(test.name+" written by "+writer, func(t *testing.T) {
				t.Parallel()
				s := openStore(t)
				first := appendTo(t, s.streams[0], "old", "o1", 0)
				stream := asReplicated(s, "copy")
				_, err := stream.End(t.Context())
				must(t, err)
				d := depose(t, s, s.streams[0].name, "copy")

				through := stream
				if writer == "a former owner" {
					through = s.streams[0]
					stream.InvalidateEnd()
				}
				appendTo(t, through, "new", "n1", 0)
				appendTo(t, through, "old", "o2", first)
				d.want(test.want, scanOf(stream, test.lobby))
			})
		}
	}
}

func TestAReplacedLeaderHidesNoRecordThatWonARace(t *testing.T) {
	t.Parallel()
	s := openStore(t)
	stream := asReplicated(s, "copy")
	_, err := stream.End(t.Context())
	must(t, err)
	d := depose(t, s, s.streams[0].name, "copy")
	appendTo(t, s.streams[0], "l", "theirs", 0)
	if _, err := stream.Append(t.Context(), Entry{Key: "l", Data: []byte("ours")}, 0); !errors.Is(err, ErrConflict) {
		t.Fatalf("the second append got %v", err)
	}
	d.want("theirs", scanOf(stream, "l"))
}

func TestAReplacedLeaderHidesNoKey(t *testing.T) {
	t.Parallel()
	get := func(key string) func(context.Context, *KV) (string, error) {
		return func(ctx context.Context, k *KV) (string, error) {
			value, _, err := k.Get(ctx, key)
			return string(value), err
		}
	}
	for name, test := range map[string]struct {
		read func(context.Context, *KV) (string, error)
		want string
	}{
		"a changed key": {get("old"), "2"},
		"a new key":     {get("list.new"), "3"},
		"a missing key": {get("missing"), ""},
		"a listing": {func(ctx context.Context, k *KV) (string, error) {
			keys, err := k.Names(ctx, "list.")
			return strings.Join(keys, " "), err
		}, "list.new"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := openStore(t)
			must(t, s.Claims.Put(t.Context(), "old", []byte("1")))
			must(t, s.Claims.Put(t.Context(), markKey, []byte("mark")))
			d := depose(t, s, s.Claims.stream, "copy")
			must(t, s.Claims.Put(t.Context(), "old", []byte("2")))
			must(t, s.Claims.Put(t.Context(), "list.new", []byte("3")))
			k := *s.Claims
			k.stream, k.replicas = d.name, newReplicas(s, d.name, k.prefix+markKey)
			d.want(test.want, func(ctx context.Context) (string, error) { return test.read(ctx, &k) })
		})
	}
}

func wantScan(t *testing.T, stream *Stream, lobby, want string) {
	t.Helper()
	if got, err := scanOf(stream, lobby)(t.Context()); err != nil || got != want {
		t.Errorf("the scan of %q got %q, %v; want %q", lobby, got, err, want)
	}
}

func TestReadsWriteAMarkOnlyWhenInDoubtOrTheLastHasAgedOut(t *testing.T) {
	t.Parallel()
	s := openStore(t)
	stream := asReplicated(s, s.streams[0].name)
	wantWritten := func(want Sequence) {
		t.Helper()
		if got, err := stream.Last(t.Context()); err != nil || got != want {
			t.Errorf("%d messages were written, %v; want %d", got, err, want)
		}
	}
	appendTo(t, stream, "l", "1", 0)
	for range 3 {
		wantScan(t, stream, "l", "1")
		wantScan(t, stream, "missing", "")
	}
	wantWritten(2)

	must(t, stream.Purge(t.Context()))
	wantScan(t, stream, "l", "")
	wantScan(t, stream, "l", "")
	wantWritten(3)
}

func TestAStreamWithNoRoomForAMarkIsStillRead(t *testing.T) {
	t.Parallel()
	s := openStore(t)
	appendTo(t, s.streams[0], "l", "1", 0)
	info, err := s.streams[0].refresh(t.Context())
	must(t, err)
	must(t, s.SetLimits(t.Context(), time.Hour, int64(info.State.Bytes)))
	stream := asReplicated(s, s.streams[0].name)
	wantScan(t, stream, "l", "1")
	wantScan(t, stream, "", "1")
	wantScan(t, stream, "missing", "")
	if end, err := stream.End(t.Context()); err != nil || end != 1 {
		t.Errorf("the end is %d, %v; want 1", end, err)
	}
}

func TestReadsGoOnAfterTheServersLoseUnsyncedWrites(t *testing.T) {
	t.Parallel()
	s := openStore(t)
	stream := asReplicated(s, s.streams[0].name)
	appendTo(t, stream, "l", "1", 0)
	stream.replicas.saw(100)
	wantScan(t, stream, "l", "1")
}
