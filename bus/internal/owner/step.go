package owner

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/muster/muster/bus/internal/recovery"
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
func (l *Lobby) step(req *domain.Request) (result, error) {
	out, err := l.stepUntilStored(req)
	l.bucket.releaseCode(l)
	if _, refused := errors.AsType[*domain.Refusal](err); err != nil && !refused {
		l.resumed = l.bucket.owner.Now() // For this lobby's players, that was an outage.
	}
	return out, err
}

func (l *Lobby) stepUntilStored(req *domain.Request) (result, error) {
	full := l.bucket.stream.Full()
	for attempt := range maxAttempts {
		if l.stalled && !full {
			l.stalled, l.resumed = false, l.bucket.owner.Now()
		}
		env, err := l.prepare(req, attempt == 0)
		if err != nil {
			return result{}, err
		}
		// A step that cannot be stored leaves a state that must be read again, so a full store gets a dry run first.
		if full {
			if trial := l.state.Rules.Try(req, env); !closes(trial.Records) {
				return l.withoutRoom(req, trial)
			}
		}
		out := result{Outcome: l.state.Rules.Step(req, env)}
		if l.state.assumed && out.Refusal != nil {
			continue // Only the log can say that no lobby has had this id.
		}
		out.encoded, err = l.commit(out.Records)
		switch {
		case errors.Is(err, store.ErrConflict):
			l.bucket.owner.Metrics.Conflicts.Inc()
		case errors.Is(err, store.ErrFull) && !full:
			full = true
		default:
			return out, err
		}
	}
	return result{}, errors.New("another writer keeps changing the lobby")
}

// resumedAt returns when the lobby's last outage ended: its own, this process's, or the change of owner.
func (l *Lobby) resumedAt() time.Time {
	return slices.MaxFunc([]time.Time{l.resumed, l.bucket.owner.Resumed(), l.bucket.resumed}, time.Time.Compare)
}

// prepare loads the lobby and gathers what a step needs from outside it.
func (l *Lobby) prepare(req *domain.Request, mayAssume bool) (domain.Env, error) {
	b, o := l.bucket, l.bucket.owner
	l.touched = true
	var create domain.Create
	creates := false
	if req != nil {
		create, creates = req.Command.(domain.Create)
	}
	// A new id is the usual case for a create, and the fence catches any other, so reading first is not worth it.
	if creates && mayAssume && l.state == nil && !l.exists && !b.stream.NearlyFull() && b.surveyLacks(l) {
		l.state = &state{State: recovery.NewState(l.id), assumed: true}
	} else if err := l.load(); err != nil {
		return domain.Env{}, err
	}
	if l.state.seed == "" {
		l.state.seed = rand.Text()
	}
	env := domain.Env{Resumed: l.resumedAt(), Salt: o.salt, Seed: l.state.seed, Beat: l.beat}
	if req != nil && req.Command == (domain.NewCode{}) {
		env.Code = b.reserveCode(l)
	}
	var err error
	switch s := l.state; {
	case creates && !s.Created():
		env.Lifetime = b.stream.Retention() / 2
		env.Code, err = l.admitCreate()
		if err == nil {
			s.catalog, err = o.Catalogs.Get(b.taskCtx, domain.CatalogRef{Name: create.CatalogName()})
		}
	case req != nil && s.catalog == nil && s.Rules.Catalog() != nil:
		s.catalog, err = o.Catalogs.Get(b.taskCtx, *s.Rules.Catalog())
	}
	env.Catalog, env.Now = l.state.catalog, o.Now()
	return env, err
}

// admitCreate returns the new lobby's join code.
func (l *Lobby) admitCreate() (string, error) {
	if l.bucket.stream.NearlyFull() {
		return "", reply.Refuse(domain.CodeStorageFull, "the store is nearly full, and takes no new lobbies until old records age out")
	}
	if !isDone(l.bucket.surveyed) {
		ctx, cancel := context.WithTimeout(context.Background(), surveyWait)
		defer cancel()
		if err := l.bucket.await(ctx, l.bucket.surveyed); err != nil {
			return "", err
		}
	}
	return l.bucket.reserveCode(l), nil
}

// commit stores records one at a time, and publishes each. The rules have run ahead of the log, so after a
// failure the state is dropped.
func (l *Lobby) commit(records []*domain.Record) (encoded []byte, err error) {
	b, closing := l.bucket, closes(records)
	for _, record := range records {
		var at store.Sequence
		encoded, err = record.MarshalJSON()
		if err == nil {
			entry := store.Entry{Lobby: string(l.id), Data: encoded, Secret: record.Secret, Closing: closing}
			at, err = b.stream.Append(b.taskCtx, entry, l.state.Last)
		}
		if err != nil {
			l.state = nil
			return nil, err
		}
		b.vouch(at)
		l.stored(record, encoded, at)
	}
	return encoded, nil
}

// stored brings the views, the directory and the subscribers up to a record that the log now has.
func (l *Lobby) stored(record *domain.Record, encoded []byte, at store.Sequence) {
	o, s := l.bucket.owner, l.state
	phase, stage, since := s.Views.Phase(), s.Views.Stage(), s.StageSince
	output := s.Add(record, at)
	s.assumed, l.stalled, l.exists = false, false, true
	if record.Inputs.Seed != "" {
		s.seed = ""
	}
	entry := s.Entry()
	if record.Revision == 1 {
		l.bucket.identify(l, entry.Listing.Code, at, time.Now())
	} else if l.reserved != "" && entry.Listing.Code == l.reserved {
		l.bucket.changeCode(l, l.reserved)
	}
	if record.Revision > 1 && s.Views.Stage() != stage {
		o.Metrics.TimeStage(stage, record.At.Sub(since))
	}
	o.Metrics.CountFailures(record)
	if record.Command.Type == domain.TickType {
		o.Metrics.TimerLateness.Observe(o.Now().Sub(record.At).Seconds())
	}
	o.Index.Put(entry)
	l.publisher.Stored(s.Views, record, encoded, output, entry.Listing.Phase != phase)
	o.logRecord(record)
}

var errPanicked = errors.New("an internal error")

// guard keeps a fault in one lobby from ending the process.
func (l *Lobby) guard(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			l.bucket.owner.Log.Error().Str("lobby", string(l.id)).Bytes("stack", debug.Stack()).Msg("a lobby panicked")
			l.state, err = nil, fmt.Errorf("lobby %s met %w: %v", l.id, errPanicked, fault)
		}
	}()
	return work()
}
