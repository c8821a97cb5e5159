package store

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

var (
	// oldestServer is the first release with atomic batches.
	oldestServer = []int{2, 12, 0}
	// oldestSafeServer is the first release in which a client cannot write to the log through a message trace.
	oldestSafeServer = []int{2, 12, 6}
)

const (
	traceFlaw = "before 2.12.6, any client can write to the log by asking for a message trace"
	// smallestPayload holds the largest record, which is 768 KiB, and its headers.
	smallestPayload = 772 << 10
)

func olderThan(version string, oldest []int) bool {
	var major, minor, patch int
	_, err := fmt.Sscanf(version, "%d.%d.%d", &major, &minor, &patch)
	return err != nil || slices.Compare([]int{major, minor, patch}, oldest) < 0
}

// checkServer refuses a server that no store can work on.
func checkServer(nc *nats.Conn) error {
	version, payload := nc.ConnectedServerVersion(), nc.MaxPayload()
	switch {
	case version == "":
		return errors.New("not connected to NATS")
	case olderThan(version, oldestServer):
		return permanentf("the NATS server is version %s, and Muster needs 2.12.0 or later to open a store, and 2.12.6 or later to create one", version)
	case payload < smallestPayload:
		return permanentf("the NATS server's max_payload is %d bytes, and a record can need %d: set max_payload to 1MB", payload, smallestPayload)
	}
	return nil
}

// checkTraceFlaw refuses to create a store on a server that lets clients forge records, and warns if one exists.
func (s *Store) checkTraceFlaw(exists bool) error {
	version := s.nc.ConnectedServerVersion()
	switch {
	case version == "" || !olderThan(version, oldestSafeServer):
		return nil
	case !exists:
		return permanentf("the NATS server is version %s, and Muster needs 2.12.6 or later to create a store: %s", version, traceFlaw)
	}
	s.cfg.Log.Warn().Str("version", version).Msg("upgrade the NATS server: " + traceFlaw)
	return nil
}

// readAccount is the first request to JetStream, so it also finds out whether JetStream can be reached at all.
func (s *Store) readAccount(ctx context.Context) (*jetstream.AccountInfo, error) {
	account, err := ask[jetstream.AccountInfo](ctx, s, "INFO", nil)
	switch {
	case err == nil:
		return account, nil
	case errors.Is(s.nc.LastError(), nats.ErrPermissionViolation):
		return nil, permanentf("these credentials cannot reach JetStream: a worker needs full rights in its account, not a role's (%w)", s.nc.LastError())
	case errors.Is(err, nats.ErrNoResponders) && s.nc.ConnectedClusterName() == "":
		err = jetstream.ErrJetStreamNotEnabled
	}
	return nil, fmt.Errorf("reading the account's limits: %w", err)
}

// clustered asks JetStream whether it runs as a cluster. The server's cluster name does not say, because a single
// server with a leaf-node remote has one too. Only a cluster looks for the stream whose leader is asked to step down.
func (s *Store) clustered(ctx context.Context) (bool, error) {
	_, err := ask[struct{}](ctx, s, "STREAM.LEADER.STEPDOWN."+s.name("none"), nil)
	if code := codeOf(err); err != nil && code != codeNotClustered && code != codeNoStream {
		return false, fmt.Errorf("asking whether JetStream is clustered: %w", err)
	}
	return codeOf(err) != codeNotClustered, nil
}
