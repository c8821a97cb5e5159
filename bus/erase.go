package bus

import (
	"context"
	"errors"
	"regexp"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/muster/muster/bus/internal/engine"
	"github.com/muster/muster/bus/internal/erasure"
	"github.com/muster/muster/bus/internal/lobbies"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/internal/strictjson"
)

// botID is the shape of the ids that the rules make up. A history would not verify with a stand-in for one.
var botID = regexp.MustCompile(`^bot-[0-9]{1,4}$`)

const (
	// erasureTime bounds an erasure. It reads every lobby that knew the player, which may take longer than a call may.
	// Each step that asks another worker has a call's time, so that a lost message does not hold it up for long.
	erasureTime = 10 * time.Minute
	// leavesAtOnce is enough for the leaves to share their writes to the disk.
	leavesAtOnce = 128
)

// runningErasure has its outcome once done is closed.
type runningErasure struct {
	done   chan struct{}
	erased protocol.EraseReply
	err    error
}

// erase answers players.erase. The erasure goes on if the call's time runs out, and a repeat waits for that same one.
func (s *Service) erase(ctx context.Context, req protocol.EraseRequest) (protocol.EraseReply, error) {
	if botID.MatchString(string(req.Player)) {
		return protocol.EraseReply{}, domain.Refuse(domain.CodeInvalidCommand, "%s is the id of a bot", strictjson.Quote(req.Player))
	}
	known, found := s.data.erasing.LoadOrStore(req.Player, &runningErasure{done: make(chan struct{})})
	e := known.(*runningErasure)
	finish := func(err error) {
		e.err = err
		s.data.erasing.Delete(req.Player)
		close(e.done)
	}
	run := func(ctx context.Context) {
		finish(engine.Safely(&s.cfg.Log, func() (err error) {
			e.erased, err = s.eraseEverywhere(ctx, req)
			return err
		}))
	}
	if !found {
		if err := s.spawn(s.pools.waits, erasureTime, run); err != nil {
			finish(err)
		}
	}
	if wait(ctx, e.done) != nil {
		return protocol.EraseReply{}, domain.Refuse(domain.CodeUnavailable, "the erasure is under way; ask again for its outcome")
	}
	return e.erased, e.err
}

// eraseEverywhere takes only steps that can be repeated, so after a failure it may be run again.
func (s *Service) eraseEverywhere(ctx context.Context, req protocol.EraseRequest) (erased protocol.EraseReply, err error) {
	if err := s.erasePlayer(ctx, req.Player); err != nil {
		return erased, err
	}
	if err := s.catchUpOnPlayers(ctx); err != nil {
		return erased, err
	}
	if err := s.leaveParties(ctx, req.Player, s.data.players.Mentioning(req.Player)); err != nil {
		return erased, err
	}
	if err := s.leaveEverywhere(ctx, req.Player); err != nil {
		return erased, err
	}
	standIn, err := s.data.erasures.Erase(ctx, req.Player, s.data.players.Mentioning(req.Player), s.data.players.Sequences)
	if err == nil {
		err = s.spreadErasures(ctx)
	}
	// A lobby may have let the player in between their leave and its mask. Nobody could use or leave that seat.
	if err == nil {
		err = s.catchUpOnPlayers(ctx)
	}
	if err == nil {
		err = s.leaveEverywhere(ctx, standIn)
	}
	if err == nil {
		err = s.leaveParties(ctx, standIn, s.data.erasures.LobbiesOf(standIn))
	}
	if err != nil {
		return erased, err
	}
	s.cfg.Log.Info().Str("erased_as", string(standIn)).Msg("erased a player")
	return protocol.EraseReply{ErasedAs: string(standIn), GoneBy: erasure.GoneBy(s.cfg.Clock.Now(), s.cfg.Retention)}, nil
}

// leaveEverywhere has a player, or a stand-in, leave each live lobby. A full store has room for these leaves.
func (s *Service) leaveEverywhere(ctx context.Context, id domain.PlayerID) error {
	var leaves errgroup.Group
	leaves.SetLimit(leavesAtOnce)
	for _, stay := range s.staysOf(id) {
		if !stay.Left.IsZero() {
			continue
		}
		leave := domain.Request{ID: uuid.NewString(), Source: lobbies.ErasureSource, Command: domain.Leave{Player: id, Fault: new(false)}}
		leaves.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, slotTime)
			defer cancel()
			if refusal := s.decide(ctx, stay.Lobby, sent{Request: leave}).Refusal; refusal != nil && mayPass(refusal) {
				return refusal
			}
			return nil
		})
	}
	return leaves.Wait()
}

// spreadErasures returns once every worker has taken in the erasures. One that joins later reads them as it joins.
func (s *Service) spreadErasures(ctx context.Context) error {
	if s.keeper == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, slotTime)
	defer cancel()
	workers, err := s.keeper.AllWorkers(ctx)
	if err == nil {
		_, err = confirmErasuresOp.call(ctx, s, workers, struct{}{})
	}
	if err != nil {
		return errors.New("a worker has not confirmed the erasure yet")
	}
	return nil
}

var confirmErasuresOp = onWorkers("erasures", func(s *Service, ctx context.Context, none struct{}) (struct{}, error) {
	return none, s.data.erasures.Confirm(ctx)
})

func (s *Service) countErasures(context.Context, struct{}) (protocol.ErasuresReply, error) {
	return protocol.ErasuresReply{Count: s.data.erasures.Count()}, nil
}
