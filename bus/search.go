package bus

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/muster/muster/bus/internal/directory"
	"github.com/muster/muster/bus/internal/engine"
	"github.com/muster/muster/bus/internal/reply"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/projections"
)

// share is one worker's part of the answer to a query.
type share struct {
	Covered engine.Coverage `json:"covered"`
	directory.Result
}

// merge puts shares in order, as far as none of them has left anything out.
func merge(shares []share, order directory.Order) (all share) {
	compare := func(a, b projections.Listing) int { return order.PlaceOf(&a).Compare(order.PlaceOf(&b)) }
	for _, part := range shares {
		all.Lobbies = append(all.Lobbies, part.Lobbies...)
	}
	slices.SortFunc(all.Lobbies, compare)
	for _, part := range shares {
		if part.More && len(part.Lobbies) > 0 {
			horizon := part.Lobbies[len(part.Lobbies)-1]
			all.Lobbies, all.More = slices.DeleteFunc(all.Lobbies, func(l projections.Listing) bool { return compare(l, horizon) > 0 }), true
		}
	}
	return all
}

// cut keeps a share within a count and within a message.
func (s *share) cut(limit int) {
	const overhead = 420
	size := 0
	for i, l := range s.Lobbies {
		size += overhead
		for _, text := range []*string{l.Map, l.HostName} {
			if text != nil {
				size += jsonout.Size(*text)
			}
		}
		for key, value := range l.Attributes {
			size += jsonout.Size(key) + jsonout.Size(value) + len(`"":"",`)
		}
		if i == limit || i > 0 && size > reply.PageBytes {
			s.Lobbies, s.More = s.Lobbies[:i], true
			return
		}
	}
}

var errPartial = errors.New("some lobbies are moving between workers, so the listing would not be whole")

// search returns shares that cover each bucket once, or fails.
func (s *Service) search(ctx context.Context, q directory.Query) ([]share, error) {
	var last error
	shares, err := backoff.Retry(ctx, func() (shares []share, _ error) {
		shares, last = s.gatherShares(ctx, q)
		if last == nil && !isWhole(shares) || errors.Is(last, engine.ErrMoved) {
			last = errPartial
		}
		return shares, last
	}, backoff.WithBackOff(backoff.NewConstantBackOff(20*time.Millisecond)))
	if err != nil {
		return nil, last
	}
	return shares, nil
}

func isWhole(shares []share) bool {
	var all engine.Coverage
	for _, part := range shares {
		for i, bits := range part.Covered {
			if all[i]&bits != 0 {
				return false
			}
			all[i] |= bits
		}
	}
	return !slices.ContainsFunc(all[:], func(bits uint64) bool { return ^bits != 0 })
}

func (s *Service) gatherShares(ctx context.Context, q directory.Query) ([]share, error) {
	if s.keeper == nil {
		own, err := s.ownShare(ctx, q)
		return []share{own}, err
	}
	return shareOp.call(ctx, s, s.keeper.Workers(), q)
}

var shareOp = onWorkers("share", (*Service).ownShare)

func (s *Service) ownShare(ctx context.Context, q directory.Query) (own share, err error) {
	own.Covered, err = s.engine.Recovered(ctx)
	if err != nil {
		return own, err
	}
	own.Result = s.index.Find(q)
	own.cut(maxListed)
	after, err := s.engine.Recovered(ctx)
	stray := slices.ContainsFunc(own.Lobbies, func(l projections.Listing) bool { return !after.Has(protocol.Bucket(string(l.Lobby))) })
	stray = stray || slices.ContainsFunc(own.Offers, func(o directory.Offer) bool { return !after.Has(protocol.Bucket(string(o.Lobby))) })
	if err != nil || after != own.Covered || stray || !s.leased() {
		return own, cmp.Or(err, errPartial)
	}
	return own, nil
}
