// Package players indexes the log by player: the lobbies that each was a member of, and those that mention them.
//
// The index is a cache in memory. It is first built when it is first asked, so it costs nothing where it is not used.
// It reads the records as they are stored, without the masks of erasures.
package players

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
)

const (
	// patience is how long a caller waits for the index before being told how far it has come.
	patience = 3 * time.Second
	// updatePeriod keeps an index that is in use close to the end of the log.
	updatePeriod = 5 * time.Second
	forgetPeriod = 10 * time.Minute
	// readAhead is about a page of records, which the store reads while the index takes in the last.
	readAhead = 2000
)

// Index is safe for concurrent use.
type Index struct {
	store  *store.Store
	log    zerolog.Logger
	wanted chan struct{}
	next   atomic.Pointer[update] // the one that has yet to begin

	read, toRead atomic.Uint64 // sequences, in the running update

	// Only Run's goroutine changes these.
	mu        sync.RWMutex
	tables    tables
	firsts    []store.Sequence
	positions []store.Sequence
	epoch     string
}

// update is one reading of all the records that are new.
type update struct {
	done chan struct{}
	err  error
}

// New returns an empty index. The caller calls [Index.Run].
func New(s *store.Store, log zerolog.Logger) *Index {
	x := &Index{store: s, log: log.Sample(&zerolog.BurstSampler{Burst: 1, Period: updatePeriod}), wanted: make(chan struct{}, 1)}
	x.next.Store(&update{done: make(chan struct{})})
	return x
}

// Run builds the index once it is wanted, and keeps it up to date until ctx ends.
func (x *Index) Run(ctx context.Context) {
	var due <-chan time.Time
	forgot := time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case <-x.wanted:
		case <-due:
		}
		running := x.next.Swap(&update{done: make(chan struct{})})
		running.err = x.update(ctx)
		close(running.done)
		if running.err == nil && time.Since(forgot) > forgetPeriod {
			x.mu.Lock()
			x.tables.forget(x.firsts)
			x.mu.Unlock()
			forgot = time.Now()
		}
		due = time.After(updatePeriod)
	}
}

func (x *Index) update(ctx context.Context) error {
	ends, err := x.measure(ctx)
	if err != nil {
		return err
	}
	began := time.Now()
	for i, stream := range x.store.Streams() {
		if x.positions[i] >= ends[i] {
			continue
		}
		entries := make(chan store.Entry, readAhead)
		go func(after store.Sequence) {
			defer close(entries)
			err = stream.ScanStored(ctx, "", after, func(entry store.Entry) bool {
				entries <- entry
				return entry.Sequence < ends[i]
			})
		}(x.positions[i])
		for entry := range entries {
			if !entry.IsMark() {
				x.mu.Lock()
				x.tables.add(i, entry)
				x.mu.Unlock()
			}
			x.positions[i] = entry.Sequence
			if read := x.read.Add(1); read%4096 == 0 && time.Since(began) > patience {
				x.log.Info().Uint64("percent", x.percent()).Msg("building the player index")
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// measure returns where each stream ends. It empties the index if the log has been replaced.
func (x *Index) measure(ctx context.Context) (ends []store.Sequence, err error) {
	epoch, err := x.store.Epoch(ctx)
	if err != nil {
		return nil, err
	}
	var firsts []store.Sequence
	for _, stream := range x.store.Streams() {
		first, _, err := stream.Span(ctx)
		if err != nil {
			return nil, err
		}
		end, err := stream.End(ctx)
		if err != nil {
			return nil, err
		}
		firsts, ends = append(firsts, first), append(ends, end)
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if epoch != x.epoch {
		x.epoch, x.tables, x.positions = epoch, newTables(), make([]store.Sequence, len(ends))
	}
	x.firsts = firsts
	var toRead store.Sequence
	for i, end := range ends {
		toRead += end - min(end, max(x.positions[i]+1, firsts[i])-1)
	}
	x.read.Store(0)
	x.toRead.Store(uint64(toRead))
	return ends, nil
}

func (x *Index) percent() uint64 { return min(99, 100*x.read.Load()/max(1, x.toRead.Load())) }

// CatchUp returns once the index has every record that was stored before the call. If that takes long, it refuses
// with unavailable and the progress, and the reading goes on.
func (x *Index) CatchUp(ctx context.Context) error {
	next := x.next.Load()
	select {
	case x.wanted <- struct{}{}:
	default:
	}
	select {
	case <-next.done:
		return next.err
	case <-ctx.Done():
	case <-time.After(patience):
	}
	return domain.Refuse(domain.CodeUnavailable, "the player index is being built, and has read %d%% of the log; ask again shortly", x.percent())
}

// Stays returns the stays that keep accepts, of those in the player's lobbies and in the others given. It leaves out
// a stay whose join has aged out of the log. The caller has called [Index.CatchUp].
func (x *Index) Stays(player domain.PlayerID, others []domain.LobbyID, keep func(Stay) bool) (stays []Stay) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	lobbies := slices.Clone(x.tables.byPlayer[player])
	for _, id := range others {
		if l := x.tables.lobbies[id]; l != nil {
			lobbies = append(lobbies, l)
		}
	}
	for i, l := range lobbies {
		isOther := i >= len(x.tables.byPlayer[player])
		for _, s := range l.stays {
			if (s.player == player) != isOther && s.sequence >= x.firsts[l.stream] && keep(l.public(s)) {
				stays = append(stays, l.public(s))
			}
		}
	}
	return stays
}

// Mentioning returns the key of every aggregate whose records have this id, and rarely one that has not. They are in the
// order of the log, in which they are quickest to read. The caller has called [Index.CatchUp].
func (x *Index) Mentioning(player domain.PlayerID) (lobbies []domain.LobbyID) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	wanted := hash(string(player))
	for id, l := range x.tables.lobbies {
		if _, found := slices.BinarySearch(l.mentions, wanted); found {
			lobbies = append(lobbies, id)
		}
	}
	slices.SortFunc(lobbies, func(a, b domain.LobbyID) int { return cmp.Compare(x.tables.lobbies[a].last, x.tables.lobbies[b].last) })
	return lobbies
}

// Sequences returns where an aggregate's records lie, as far as the index has read.
func (x *Index) Sequences(key domain.LobbyID) (all []store.Sequence) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	l := x.tables.lobbies[key]
	if l == nil {
		return nil
	}
	for at, rest := store.Sequence(0), l.steps; len(rest) > 0; {
		step, size := binary.Uvarint(rest)
		if at, rest = at+store.Sequence(step), rest[size:]; at >= x.firsts[l.stream] {
			all = append(all, at)
		}
	}
	return all
}
