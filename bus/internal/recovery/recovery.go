// Package recovery rebuilds lobbies from the log: one that a request needs, or all the live ones of some buckets.
package recovery

import (
	"context"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/rs/zerolog"

	"github.com/muster/muster/bus/internal/checkpoint"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
)

const (
	// loadsAtOnce is low so that most loads are left to the lobbies that players are asking for.
	loadsAtOnce = 8
	surveyPause = 500 * time.Millisecond
)

// Job is the recovery of some buckets of one stream, for the owner that has just acquired them.
type Job struct {
	Meta    *store.KV
	Stream  *store.Stream
	Buckets []int
	// Through is the sequence that the survey must at least reach. The owner hears of later records by other means.
	Through store.Sequence
	Log     zerolog.Logger

	// Wanted reports whether the owner still holds any of the buckets.
	Wanted func() bool
	// Expect tells the owner a bucket's live lobbies. It returns false if the owner has given the bucket up.
	Expect func(bucket int, found checkpoint.Checkpoint) bool
	// Restore hands the owner one lobby: its state, or nil if the owner has to load it. The owner calls done once.
	Restore func(id domain.LobbyID, scanned *State, done func())
}

// candidate is a lobby that a survey found.
type candidate struct {
	checkpoint.Summary
	id domain.LobbyID
}

// Run hands the owner every live lobby, and returns when the owner is done with them.
func (j Job) Run(ctx context.Context) {
	began := time.Now()
	found, err := j.surveyUntilDone(ctx)
	if err != nil {
		return
	}
	var candidates []candidate
	for bucket, c := range found {
		if !j.Expect(bucket, c) {
			continue
		}
		for id, summary := range c.Lobbies {
			candidates = append(candidates, candidate{Summary: summary, id: id})
		}
	}
	slots := make(chan struct{}, loadsAtOnce)
	restore := func(id domain.LobbyID, scanned *State) {
		slots <- struct{}{}
		j.Restore(id, scanned, func() { <-slots })
	}
	runs, singles := planScans(candidates)
	for _, r := range slices.Backward(runs) { // The newest lobbies are the likeliest to be counting down.
		r.scan(ctx, j.Stream, restore)
	}
	for _, c := range slices.Backward(singles) {
		restore(c.id, nil)
	}
	for range loadsAtOnce {
		slots <- struct{}{}
	}
	if len(candidates) > 0 && ctx.Err() == nil {
		j.Log.Info().Int("lobbies", len(candidates)).Dur("took", time.Since(began)).Msg("recovered lobbies")
	}
}

func (j Job) surveyUntilDone(ctx context.Context) (map[int]checkpoint.Checkpoint, error) {
	return backoff.Retry(ctx, func() (map[int]checkpoint.Checkpoint, error) {
		found, err := Survey(ctx, j.Meta, j.Stream, j.Buckets, j.Through)
		if err != nil && !j.Wanted() {
			return nil, backoff.Permanent(err)
		}
		return found, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(surveyPause)), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(err error, _ time.Duration) { j.Log.Warn().Err(err).Msg("cannot find the live lobbies yet") }))
}
