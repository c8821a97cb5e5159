package engine

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Failure is why an aggregate cannot be loaded. It fails that aggregate and no other.
type Failure struct {
	kind  *Kind
	key   Key
	cause error
	until time.Time // when to look again
}

func (f *Failure) Error() string {
	_, id := f.key.Split()
	return fmt.Sprintf("%s %s has failed: %v", f.kind.Noun, id, f.cause)
}

func (f *Failure) Unwrap() error { return f.cause }

// begin returns a history without records, whose aggregate follows the cell's last one.
func (c *Cell) begin() *History {
	h := newHistory(c.kind, c.key, c.latest)
	c.latest = h.aggregate
	return h
}

// load reads the aggregate from the log, unless it is loaded.
func (c *Cell) load() error {
	e := c.bucket.engine
	switch {
	case c.state != nil && !c.state.assumed:
		return nil
	case c.failure != nil && e.Now().Before(c.failure.until):
		return c.failure
	}
	c.state = nil
	select {
	case e.loads <- struct{}{}:
		defer func() { <-e.loads }()
	case <-c.bucket.ctx.Done():
		return ErrMoved
	}
	h := c.partial
	if c.partial = nil; h == nil {
		h = c.begin()
	}
	err := c.read(h)
	switch {
	case errors.Is(err, ErrUnreadable):
		return c.fail(err)
	case err != nil && c.bucket.ctx.Err() != nil:
		return ErrMoved
	case err != nil:
		c.partial = h
		return err
	}
	c.adopt(h)
	return nil
}

// read loads the rest of the history. On a busy machine a read may time out, so it goes on while it gets further.
func (c *Cell) read(h *History) error {
	b := c.bucket
	for {
		before := h.last
		err := b.engine.reader.Load(b.ctx, h, b.summary(c))
		if err == nil || h.last == before || errors.Is(err, ErrUnreadable) {
			return err
		}
	}
}

// Reload calls change while an aggregate is deciding nothing, and then reads it from the log again if it is in
// memory. It returns when the aggregate has been told that it is loaded. It may call change twice.
func (e *Engine) Reload(ctx context.Context, key Key, change func()) error {
	defer change()
	bucket := &e.buckets[key.Bucket()]
	if bucket.Load() == nil {
		change() // Whoever takes the bucket from now on reads with the change.
	}
	b := bucket.Load()
	if b == nil {
		return nil
	}
	err := b.do(ctx, key, func(c *Cell) error {
		change()
		loaded := c.exists || c.state != nil
		c.partial, c.touched = nil, true
		if old := c.state; old != nil {
			c.state, c.partial = nil, c.begin()
			c.partial.expected = old.sequences
		}
		if !loaded {
			return nil
		}
		if err := c.load(); c.failure == nil { // An aggregate that has failed shows nothing.
			return err
		}
		return nil
	})
	if errors.Is(err, ErrMoved) { // The next owner reads it afresh.
		return nil
	}
	return err
}

func (c *Cell) fail(cause error) error {
	e := c.bucket.engine
	if c.failure == nil {
		_, id := c.key.Split()
		e.Log.Error().Err(cause).Str(c.kind.Noun, id).Msg("gave up a " + c.kind.Noun)
	}
	c.unload()
	c.exists, c.failure = true, &Failure{kind: c.kind, key: c.key, cause: cause, until: e.Now().Add(failurePause)}
	return c.failure
}

// adopt makes h, which has every stored record, the cell's state.
func (c *Cell) adopt(h *History) {
	c.state, c.latest, c.failure, c.exists = h, h.aggregate, nil, h.created()
	c.identify()
	h.aggregate.Loaded(c)
}

// identify notes what a checkpoint keeps of the aggregate.
func (c *Cell) identify() {
	b, h := c.bucket, c.state
	if !h.created() || c.kind.OnDemand {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.setAlias(c, h.alias)
	if c.known.First != h.sequences[0] || c.known.Stored == 0 {
		c.known.First, c.known.Stored = h.sequences[0], h.firstStored.Unix()
		b.changes++
	}
}

func (c *Cell) unload() {
	if c.latest != nil {
		_ = c.guard(func() error { c.latest.Unloaded(); return nil }) // The guard has logged a panic.
	}
}
