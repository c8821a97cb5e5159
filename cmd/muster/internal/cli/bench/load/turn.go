package load

import (
	"context"
	"fmt"
	"time"
)

// playFunc plays one turn, and returns how long each command took. No life begins after end, and those that are under way then
// are finished. A turn that is shorter than a life would otherwise measure only joins.
type playFunc func(ctx context.Context, end time.Time) ([]time.Duration, error)

// tally adds up the turns of one way of playing.
type tally struct {
	took   []time.Duration
	length time.Duration
	used   usage // the service's CPU time in all, and its greatest memory
}

func (t *tally) playTurn(ctx context.Context, target Target, play playFunc, length time.Duration) error {
	before, err := target.usage(ctx)
	if err != nil {
		return err
	}
	began := time.Now()
	took, err := play(ctx, began.Add(length))
	if err != nil {
		return err
	}
	if t.took, t.length = append(t.took, took...), t.length+time.Since(began); len(took) == 0 {
		return fmt.Errorf("nothing began within a turn of %s", length)
	}
	after, err := target.usage(ctx)
	t.used = usage{t.used.cpuSeconds + after.cpuSeconds - before.cpuSeconds, max(t.used.residentBytes, after.residentBytes)}
	return err
}

func (t *tally) rate() Rate { return rateOf(t.took, t.length) }

func (t *tally) microsPerCommand() float64 { return t.used.cpuSeconds * 1e6 / float64(len(t.took)) }
