package embedded

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	anyPort  = "127.0.0.1:0"
	patience = 30 * time.Second
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t testing.TB, opts Options) *Server {
	t.Helper()
	if opts.Dir == "" {
		opts.Dir = t.TempDir()
	}
	s := must(Start(opts))(t)
	t.Cleanup(s.Shutdown)
	return s
}

func service(t testing.TB, s *Server, opts ...nats.Option) *nats.Conn {
	t.Helper()
	conn := must(s.Connect(opts...))(t)
	t.Cleanup(conn.Close)
	return conn
}

func client(t testing.TB, url string, opts ...nats.Option) *nats.Conn {
	t.Helper()
	quiet := nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})
	conn := must(nats.Connect(url, append(opts, quiet, nats.Timeout(patience))...))(t)
	t.Cleanup(conn.Close)
	return conn
}

func openLog(t testing.TB, conn *nats.Conn) (jetstream.JetStream, jetstream.Stream) {
	t.Helper()
	js := must(jetstream.New(conn))(t)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	return js, must(js.CreateOrUpdateStream(ctx, jetstream.StreamConfig{Name: "LOG", Subjects: []string{"_muster.log.>"}}))(t)
}

func wantRefusal(t *testing.T, opts Options, want string) {
	t.Helper()
	s, err := Start(opts)
	if err == nil {
		s.Shutdown()
		t.Fatalf("started; want a refusal with %q", want)
	}
	if !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
		t.Fatalf("got %q; want one line with %q", err, want)
	}
}

func TestRecordsOutliveARestart(t *testing.T) {
	opts := Options{Dir: filepath.Join(t.TempDir(), "new [folder]", "data")}
	first := start(t, opts)
	js, _ := openLog(t, service(t, first))
	must(js.Publish(t.Context(), "_muster.log.1.a", []byte("kept")))(t)
	check(t, first.Healthy())
	first.Shutdown()
	if first.Healthy() == nil {
		t.Error("a stopped server is healthy")
	}

	_, stream := openLog(t, service(t, start(t, opts)))
	if got := must(stream.GetMsg(t.Context(), 1))(t); string(got.Data) != "kept" {
		t.Errorf("got %q", got.Data)
	}
}

func TestTheEngineRunsWithTheSettingsAskedFor(t *testing.T) {
	s := start(t, Options{Listen: anyPort, Namespace: "arena"})
	conn := client(t, s.URL())
	if name := conn.ConnectedServerName(); name != "muster-embedded-arena" {
		t.Errorf("name %q", name)
	}
	if conn.MaxPayload() != 1<<20 || conn.AuthRequired() {
		t.Errorf("max payload %d, credentials needed %t", conn.MaxPayload(), conn.AuthRequired())
	}
	if !s.engine.JetStreamConfig().SyncAlways {
		t.Error("acks do not wait for fsync by default")
	}

	lazy := start(t, Options{Sync: time.Second})
	if config := lazy.engine.JetStreamConfig(); config.SyncAlways || config.SyncInterval != time.Second {
		t.Errorf("with Sync 1s: %+v", config)
	}
	if lazy.URL() != "" || lazy.engine.Addr() != nil {
		t.Errorf("with no Listen it listens on %v", lazy.engine.Addr())
	}
}

func TestABadSetUpIsRefusedInOneLine(t *testing.T) {
	taken := must(net.Listen("tcp", anyPort))(t)
	defer func() { _ = taken.Close() }()
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o600))

	for _, c := range []struct {
		opts Options
		want string
	}{
		{Options{Listen: taken.Addr().String()}, "already in use"},
		{Options{Listen: "0.0.0.0:0"}, "without credentials"},
		{Options{Listen: ":0"}, "without credentials"},
		{Options{Listen: "[::]:0"}, "without credentials"},
		{Options{Listen: "4222"}, "give host:port"},
		{Options{Listen: "127.0.0.1:99999"}, "give host:port"},
		{Options{Dir: filepath.Join(file, "data")}, "cannot write to data folder"},
		{Options{Sync: -time.Second}, "negative"},
		{Options{Namespace: "a.b"}, "namespace"},
		{Options{InboxPrefixes: []string{"_muster"}}, "overlaps"},
	} {
		t.Run(c.want, func(t *testing.T) {
			if c.opts.Dir == "" {
				c.opts.Dir = t.TempDir()
			}
			wantRefusal(t, c.opts, c.want)
		})
	}
}

func TestARefusedStartFreesTheFolder(t *testing.T) {
	other, dir := start(t, Options{Listen: anyPort}), t.TempDir()
	wantRefusal(t, Options{Dir: dir, Listen: other.engine.Addr().String()}, "already in use")
	check(t, start(t, Options{Dir: dir}).Healthy())
}

func TestOneFolderServesOneServer(t *testing.T) {
	opts := Options{Dir: t.TempDir()}
	first := start(t, opts)
	wantRefusal(t, opts, "in use by another muster process")
	check(t, first.Healthy())
}

func TestAClusterMembersFolderIsRefused(t *testing.T) {
	dir := t.TempDir()
	member := must(server.NewServer(&server.Options{
		ServerName: "n1", Host: "127.0.0.1", Port: -1, NoSigs: true, JetStream: true, StoreDir: dir,
		Cluster: server.ClusterOpts{Name: "c", Host: "127.0.0.1", Port: -1},
		Routes:  server.RoutesFromStr("nats://" + anyPort),
	}))(t)
	member.Start()
	member.Shutdown()
	member.WaitForShutdown()
	wantRefusal(t, Options{Dir: dir}, "muster backup")
	wantRefusal(t, Options{Dir: filepath.Join(dir, "jetstream")}, "muster backup")
}

func TestAStreamThatCannotBeRecoveredStopsTheStart(t *testing.T) {
	opts := Options{Dir: t.TempDir()}
	s := start(t, opts)
	openLog(t, service(t, s))
	s.Shutdown()
	check(t, os.WriteFile(filepath.Join(opts.Dir, "jetstream", "$G", "streams", "LOG", "meta.inf"), []byte("{"), 0o600))
	wantRefusal(t, opts, "LOG' could not be recovered")
}

func TestCreatingStreamsIsNotAFault(t *testing.T) {
	s := start(t, Options{Sync: time.Minute})
	js := must(jetstream.New(service(t, s)))(t)
	created := make(chan error, 1)
	go func() {
		var err error
		for i := 0; i < 10 && err == nil; i++ {
			_, err = js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "S" + strconv.Itoa(i)})
		}
		created <- err
	}()
	for len(created) == 0 {
		if err := s.Healthy(); err != nil {
			t.Error(err)
			break
		}
	}
	check(t, <-created)
}

func BenchmarkHealthy(b *testing.B) {
	s := start(b, Options{})
	openLog(b, service(b, s))
	for b.Loop() {
		check(b, s.Healthy())
	}
}
