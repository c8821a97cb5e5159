package engine

import (
	"maps"
	"slices"
	"time"

	"github.com/muster/muster/bus/internal/checkpoint"
	"github.com/muster/muster/bus/internal/store"
)

const (
	// loadsAtOnce is low so that most loads are left to the aggregates that players are asking for.
	loadsAtOnce = 8
	surveyPause = 500 * time.Millisecond
)

// recover loads the live aggregates of some buckets of one stream, so that their timers run and they are listed.
// Meanwhile a request loads its own aggregate.
func (e *Engine) recover(stream *store.Stream, buckets map[int]*bucket) {
	began := time.Now()
	var candidates []candidate
	for number, found := range e.surveyUntilDone(stream, buckets) {
		if buckets[number].expect(found) {
			for key, summary := range found.Aggregates {
				candidates = append(candidates, candidate{Summary: summary, key: Key(key)})
			}
		}
	}
	slots := make(chan struct{}, loadsAtOnce)
	restore := func(key Key, scanned *History) {
		slots <- struct{}{}
		task := &Task{Key: key, Run: func(c *Cell) error { c.restore(scanned); return nil }, Done: func(error) { <-slots }, internal: true}
		if buckets[key.Bucket()].submit(task) != nil {
			<-slots
		}
	}
	runs, singles := planScans(candidates)
	for _, r := range slices.Backward(runs) { // The newest aggregates are the likeliest to be counting down.
		r.scan(e, stream, restore)
	}
	for _, c := range slices.Backward(singles) {
		restore(c.key, nil)
	}
	for range loadsAtOnce {
		slots <- struct{}{}
	}
	if len(candidates) > 0 && e.ctx.Err() == nil {
		e.Log.Info().Int("lobbies", len(candidates)).Dur("took", time.Since(began)).Msg("recovered lobbies")
	}
}

// surveyUntilDone returns nil if the buckets are released first.
func (e *Engine) surveyUntilDone(stream *store.Stream, buckets map[int]*bucket) map[int]checkpoint.Checkpoint {
	through, all := e.followers[stream].Position(), slices.Collect(maps.Values(buckets)) // The follower reports later records.
	for {
		found, err := survey(e.ctx, e.Kinds, e.Store.Meta, stream, slices.Collect(maps.Keys(buckets)), through)
		switch {
		case err == nil:
			return found
		case e.ctx.Err() != nil, !slices.ContainsFunc(all, func(b *bucket) bool { return b.ctx.Err() == nil }):
			return nil
		}
		e.Log.Warn().Err(err).Msg("cannot find the live lobbies yet")
		store.Pause(e.ctx, surveyPause)
	}
}

// expect gives each surveyed aggregate a cell. It returns false if the bucket has closed.
func (b *bucket) expect(found checkpoint.Checkpoint) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return false
	}
	for key, summary := range found.Aggregates {
		c := b.cell(Key(key))
		if c.known.First == 0 {
			b.setAlias(c, summary.Alias)
			c.known = summary.Uncertain()
		}
		c.known.AtLeast = max(c.known.AtLeast, summary.Reaches())
		c.outbox.missed(summary.Unanswered)
		c.awaited = true
	}
	b.position, b.awaited = found.Position, len(found.Aggregates)
	close(b.surveyed)
	if b.awaited == 0 {
		close(b.recovered)
	}
	return true
}

// surveyLacks reports whether the survey is done and did not find the cell's aggregate.
func (b *bucket) surveyLacks(c *Cell) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return isDone(b.surveyed) && !c.awaited
}

// restore loads a surveyed aggregate, from what a scan has read if that is still current.
func (c *Cell) restore(scanned *History) {
	c.exists = c.exists || c.state == nil
	// A cell that is not awaited may be a new one, for an aggregate that closed and left memory during the scan.
	if scanned != nil && !c.touched && !c.bucket.surveyLacks(c) {
		_ = c.guard(func() error { c.adopt(scanned); return nil }) // After a panic, the chores below load it alone.
	}
	if c.state != nil && c.bucket.summary(c).Reaches() > c.state.last { // A request loaded it before the survey ended.
		c.state = nil
	}
	c.doChores(chores{takeOver: true})
	c.settle(true)
}
