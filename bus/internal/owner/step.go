package owner

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/muster/muster/bus/internal/reply"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
)

const (
	// maxAttempts bounds how often one request is decided again after losing a race.
	maxAttempts = 8
	surveyWait  = 4 * time.Second
)

// result is a step's outcome once its records are stored.
type result struct {
	domain.Outcome
	encoded []byte // the last record
}

// step fires the timers that are due, decides req if there is one, and stores and publishes the records.
func (l *lobby) step(req *domain.Request) (result, error) {
	mayAssume := true
	for range maxAttempts {
		env, err := l.prepare(req, mayAssume)
		if err != nil {
			return result{}, err
		}
		mayAssume = false
		out := result{Outcome: l.state.rules.Step(req, env)}
		if l.state.assumed && out.Refusal != nil {
			continue // Only the log can say that no lobby has had this id.
		}
		if out.encoded, err = l.commit(out.Records); !errors.Is(err, store.ErrConflict) {
			return out, err
		}
		l.bucket.host.Metrics.Conflicts.Inc()
	}
	return result{}, errors.New("another writer keeps changing the lobby")
}

// prepare loads the lobby and gathers what a step needs from outside it.
func (l *lobby) prepare(req *domain.Request, mayAssume bool) (domain.Env, error) {
	b, h := l.bucket, l.bucket.host
	l.touched = true
	var create domain.Create
	creates := false
	if req != nil {
		create, creates = req.Command.(domain.Create)
	}
	// A new id is the usual case for a create, and the fence catches any other, so reading first is not worth it.
	if creates && mayAssume && l.state == nil && !l.exists && !b.stream.Crowded() && b.isUnheardOf(l) {
		l.state, l.sent = newState(l.id), sent{}
		l.state.assumed = true
	} else if err := l.load(); err != nil {
		return domain.Env{}, err
	}
	env := domain.Env{Resumed: b.resumed, Salt: h.salt}
	var err error
	switch s := l.state; {
	case creates && !s.created():
		env.Lifetime = b.stream.Retention() / 2
		if env.Code, err = l.admitCreate(); err == nil {
			s.catalog, err = h.Catalogs.Get(b.begun, domain.CatalogRef{Name: create.CatalogName()})
		}
	case req != nil && s.catalog == nil && s.rules.Catalog() != nil:
		s.catalog, err = h.Catalogs.Get(b.begun, *s.rules.Catalog())
	}
	env.Catalog, env.Now = l.state.catalog, h.Now()
	return env, err
}

// admitCreate returns the new lobby's join code.
func (l *lobby) admitCreate() (string, error) {
	if l.bucket.stream.Crowded() {
		return "", reply.Refuse(domain.CodeStorageFull, "the store is nearly full, and takes no new lobbies until old records age out")
	}
	if !isDone(l.bucket.surveyed) {
		ctx, cancel := context.WithTimeout(context.Background(), surveyWait)
		defer cancel()
		if err := l.bucket.await(ctx, l.bucket.surveyed); err != nil {
			return "", err
		}
	}
	return l.bucket.newCode(l), nil
}

// commit stores records one at a time, and publishes each. The rules have run ahead of the log, so after a
// failure the state is dropped.
func (l *lobby) commit(records []*domain.Record) (encoded []byte, err error) {
	b, h := l.bucket, l.bucket.host
	for _, record := range records {
		var at store.Sequence
		if encoded, err = record.MarshalJSON(); err == nil {
			at, err = b.stream.Append(b.begun, store.Entry{Lobby: string(l.id), Data: encoded, Secret: record.Secret}, l.state.last)
		}
		if err != nil {
			l.state = nil
			if errors.Is(err, store.ErrFull) && l.exists && l.load() == nil {
				l.state.stalled = true
			}
			return nil, err
		}
		phase := l.state.views.Phase()
		output := l.state.stored(record, at)
		listing := l.state.views.Listing()
		if record.Revision == 1 {
			l.exists, l.sent.following = true, true
			b.identify(l, listing.Code, at)
		}
		if l.state.stalled = false; record.Command.Type == domain.TickType {
			h.Metrics.TimerLateness.Observe(h.Now().Sub(record.At).Seconds())
		}
		h.Index.Update(listing, record.Events)
		l.publishRecord(record, encoded)
		l.noteChanged(viewSet{lobbyView: output.Lobby, rosterView: output.Roster, countdownView: output.Countdown})
		// A new phase never waits, and a roster comes before any notification about it.
		l.flushViews(listing.Phase != phase || len(output.Notifications) > 0)
		l.publishOutput(output)
		h.logRecord(record)
	}
	return encoded, nil
}

// guard keeps a fault in one lobby from ending the process.
func (l *lobby) guard(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			l.bucket.host.Log.Error().Str("lobby", string(l.id)).Bytes("stack", debug.Stack()).Msg("a lobby panicked")
			l.state, err = nil, fmt.Errorf("lobby %s met an internal error: %v", l.id, fault)
		}
	}()
	return work()
}
