package owner

import (
	"slices"
	"time"

	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
)

// recoveriesAtOnce leaves most loads to the lobbies that players are asking for.
const recoveriesAtOnce = 8

// candidate is a lobby that a survey found.
type candidate struct {
	lead
	id     domain.LobbyID
	bucket *bucket
}

// recover loads the live lobbies of some buckets of one stream, so that their timers run and they are listed.
// Meanwhile a request loads its own lobby.
func (h *Host) recover(stream *store.Stream, buckets []*bucket) {
	began := time.Now()
	found, ok := h.surveyPatiently(stream, buckets)
	if !ok {
		return
	}
	var candidates []candidate
	for _, b := range buckets {
		candidates = append(candidates, b.expect(found[b.number])...)
	}
	places := make(place, recoveriesAtOnce)
	submit := func(c candidate, scanned *state) {
		places <- struct{}{}
		if c.bucket.submit(&Task{Kind: recovery, Lobby: c.id, Sender: places, scanned: scanned}) != nil {
			places.Redirect()
		}
	}
	runs, singles := planScans(candidates)
	for _, r := range slices.Backward(runs) { // The newest lobbies are the likeliest to be counting down.
		r.scan(h.ctx, stream, submit)
	}
	for _, c := range slices.Backward(singles) {
		submit(c, nil)
	}
	for range recoveriesAtOnce {
		places <- struct{}{}
	}
	if len(candidates) > 0 && h.ctx.Err() == nil {
		h.Log.Info().Int("lobbies", len(candidates)).Dur("took", time.Since(began)).Msg("recovered lobbies")
	}
}

// place is a Sender that frees one place among the recoveries that are running.
type place chan struct{}

func (p place) Answer([]byte) { <-p }
func (p place) Redirect()     { <-p }

func (h *Host) surveyPatiently(stream *store.Stream, buckets []*bucket) (map[int]checkpoint, bool) {
	// The follower reports what comes after its present position, and the survey reads at least up to it.
	through := h.followers[stream].Position()
	numbers := make([]int, len(buckets))
	for i, b := range buckets {
		numbers[i] = b.number
	}
	for {
		found, err := survey(h.ctx, h.Store.Meta, stream, numbers, through)
		if err == nil {
			return found, true
		}
		if !slices.ContainsFunc(buckets, func(b *bucket) bool { return b.ctx.Err() == nil }) || !store.Pause(h.ctx, retryPause) {
			return nil, false
		}
		h.troubles.Warn().Err(err).Msg("cannot find the live lobbies yet")
	}
}

// expect gives each surveyed lobby an entry, and returns them.
func (b *bucket) expect(found checkpoint) []candidate {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return nil
	}
	var candidates []candidate
	for id, known := range found.Lobbies {
		if id.Check() != nil {
			continue
		}
		l := b.lobby(id)
		if l.first == 0 {
			l.first = known.First
			b.setCode(l, known.Code)
		}
		l.awaited = true
		candidates = append(candidates, candidate{lead: known, id: id, bucket: b})
	}
	b.position = found.Position
	close(b.surveyed)
	if b.awaited = len(candidates); b.awaited == 0 {
		close(b.recovered)
	}
	return candidates
}
