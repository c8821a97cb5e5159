package bus

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/rs/zerolog"

	"github.com/muster/muster/bus/internal/catalogs"
	"github.com/muster/muster/bus/internal/digests"
	"github.com/muster/muster/bus/internal/directory"
	"github.com/muster/muster/bus/internal/engine"
	"github.com/muster/muster/bus/internal/lease"
	"github.com/muster/muster/bus/internal/lobbies"
	"github.com/muster/muster/bus/internal/metrics"
	"github.com/muster/muster/bus/internal/parties"
	"github.com/muster/muster/bus/internal/playerstate"
	"github.com/muster/muster/bus/internal/queues"
	"github.com/muster/muster/bus/internal/reports"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/bus/watch"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/internal/protocol"
)

// Service is a running lobby service. Its methods are safe for concurrent use.
type Service struct {
	cfg        Config
	namespace  protocol.Namespace
	nc         *nats.Conn
	sampledLog zerolog.Logger // for what a sender can make happen at any rate

	store    *store.Store
	catalogs *catalogs.Shelf
	index    *directory.Index
	outages  *outages
	metrics  *metrics.Set
	kinds    engine.Kinds
	lobbies  lobbies.Config
	parties  parties.Config
	players  playerstate.Config
	reports  *reports.Hub
	queues   *queues.Hub
	engine   *engine.Engine
	data     dataServices
	keeper   *lease.Keeper // nil if embedded
	relays   *relays       // nil if embedded
	digests  *digests.Sender
	watches  *watch.Hub
	left     chan struct{} // closed when the keeper has returned

	public, private *intake
	unanswered      sync.WaitGroup // requests from clients
	pools           pools
	unpublished     unpublished
	revoked         revokedKeys
	routes          map[string]route
	calls           map[string]callHandler
	quickJoins      [protocol.Buckets]line

	ctx      context.Context // ends when the service has stopped
	cancel   context.CancelFunc
	work     sync.WaitGroup
	stopOnce sync.Once
	stopping chan struct{} // closed when Stop begins
}

// Start opens the store and returns once the service takes requests; it recovers live lobbies meanwhile. It waits,
// for as long as ctx allows, for a cluster that is still forming.
//
// The connection must be the service's alone. With credentials in use it needs an inbox prefix that clients
// cannot subscribe to, such as _muster.inbox. It does best with nats.SyncQueueLen(4096), since each read of the log
// allocates a queue of that length. The caller calls [Service.Stop] and then closes the connection.
func Start(ctx context.Context, nc *nats.Conn, cfg Config) (*Service, error) {
	if err := cfg.complete(); err != nil {
		return nil, err
	}
	s := &Service{
		cfg: cfg, namespace: protocol.Namespace(cfg.Namespace), nc: nc, index: directory.New(), metrics: metrics.New(),
		sampledLog: cfg.Log.Sample(&zerolog.BurstSampler{Burst: 10, Period: time.Second}),
		pools:      newPools(), outages: newOutages(cfg.Clock), stopping: make(chan struct{}), routes: routes(), calls: callHandlers(),
	}
	s.kinds, s.watches, s.reports, s.queues = s.newKinds(), s.newHub(), s.newReports(), s.newQueues()
	if !cfg.Embedded {
		if err := checkNotEmbedded(nc, cfg.Namespace); err != nil {
			return nil, err
		}
	}
	if err := patiently(ctx, &cfg, s.open); err != nil {
		return nil, err
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.addGauges()
	if err := s.serve(ctx); err != nil {
		return nil, errors.Join(err, s.Stop(ctx))
	}
	return s, nil
}

func (s *Service) serve(ctx context.Context) (err error) {
	if s.cfg.Embedded {
		holder{s.engine, s}.Acquire(protocol.AllBuckets())
	} else if err := s.joinWorkers(ctx); err != nil {
		return err
	}
	if err := s.shareWatches(); err != nil {
		return err
	}
	s.startData()
	s.work.Go(s.watchOutages)
	s.work.Go(s.tendReports)
	prefix := s.cfg.Namespace + "."
	s.public, err = listen(s.nc, s.cfg.Namespace, s.receive, prefix+"cmd.>", prefix+"get.>", prefix+"api.>")
	return err
}

func (s *Service) publish(subject string, data []byte) {
	if err := s.nc.Publish(subject, data); err != nil {
		s.sampledLog.Warn().Err(err).Str("subject", subject).Msg("cannot publish")
	}
}

func (s *Service) leased() bool { return s.keeper == nil || s.keeper.Valid() }

// awaitLease gives a lease that has just lapsed a moment to be renewed.
func (s *Service) awaitLease() bool {
	if s.leased() {
		return true
	}
	ctx, cancel := context.WithTimeout(s.ctx, time.Second)
	defer cancel()
	return s.keeper.Await(ctx)
}

// Ready returns nil if the service is able to store a command now, and otherwise why not.
func (s *Service) Ready(ctx context.Context) error {
	select {
	case <-s.stopping:
		return errStopping
	default:
	}
	switch {
	case !s.nc.IsConnected():
		return errors.New("not connected to NATS")
	case !s.leasedLately():
		return errors.New("this worker has no lease")
	}
	return s.store.Check(ctx)
}

// Owns reports whether this process is the one that runs a lobby now, if the lobby exists.
func (s *Service) Owns(lobby domain.LobbyID) bool {
	return s.leasedLately() && s.engine.Holds(protocol.Bucket(string(lobby)))
}

// LoadCatalog makes c the newest version under a name, as the catalog.load call does.
func (s *Service) LoadCatalog(ctx context.Context, name string, c *catalog.Catalog) error {
	return s.catalogs.Put(ctx, name, c)
}
