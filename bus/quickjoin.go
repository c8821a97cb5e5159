package bus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/muster/muster/bus/internal/directory"
	"github.com/muster/muster/bus/internal/reply"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/rules/celrules"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/strictjson"
	"github.com/muster/muster/projections"
)

// maxRefusals is how many lobbies may turn one quick join away before it stops looking.
const maxRefusals = 16

// claim ties a quick join's id to a lobby. It is stored before the join is sent, so that a repeat goes to the
// same lobby, and it moves on only when that lobby has refused the id for good.
type claim struct {
	Lobby   domain.LobbyID   `json:"lobby"`
	New     bool             `json:"new,omitzero"`
	Seated  bool             `json:"seated,omitzero"` // one of the players had a seat there already
	Refused []domain.LobbyID `json:"refused,omitzero"`
	Asked   string           `json:"asked"` // a hash of the players and attributes

	key string
	at  store.Sequence // at which it is stored
}

// quickJoin sends those who ask for the same attributes to one worker, where they take turns: see [line]. That is what
// makes them fill a lobby rather than each create one.
func (s *Service) quickJoin(ctx context.Context, r *request) ([]byte, error) {
	req, err := decode[quickJoinRequest](r)
	if err != nil {
		return reply.Failed("", req.ID, err), nil
	}
	q, err := s.newQuickJoin(req)
	if err != nil {
		return reply.Failed("", q.ID, err), nil
	}
	answer, err := quickJoinOp.call(ctx, s, q.bucket(), q)
	if err != nil {
		return reply.Failed("", q.ID, err), nil
	}
	return answer.Last.Reply, nil
}

// quickJoinAnswer has the answer for the caller, and the size of each record that was stored on the way to it.
type quickJoinAnswer struct {
	Last   replied `json:"last"`
	Stored []int   `json:"stored,omitzero"`
}

var quickJoinOp = atBucket("quickjoin", func(s *Service, ctx context.Context, bucket int, q quickJoin) (quickJoinAnswer, error) {
	// The claim is read before the turn, so that nobody waits for that. Storing it finds out if it has moved since.
	c, err := s.readClaim(ctx, &q)
	for mayShare := err == nil && c.Lobby == ""; ; mayShare = false {
		var answer replied
		if err == nil {
			answer, err = s.takeTurn(ctx, bucket, &q, &c, mayShare)
		}
		switch {
		case errors.Is(err, errNeedsOwnTurn):
			err = nil
		case errors.Is(err, store.ErrConflict): // A repeat has made the claim first.
			c, err = s.readClaim(ctx, &q)
		case err != nil:
			return quickJoinAnswer{Last: failedReply("", q.ID, err), Stored: q.stored}, nil
		default:
			return quickJoinAnswer{Last: answer, Stored: q.stored}, nil
		}
	}
})

// readClaim returns the quick join's claim, which names no lobby if none is stored.
func (s *Service) readClaim(ctx context.Context, q *quickJoin) (claim, error) {
	c := claim{Asked: q.asked(), key: "quick." + digest(q.ID)}
	stored, at, err := s.store.Claims.Peek(ctx, c.key)
	if err == nil && stored != nil {
		err = json.Unmarshal(stored, &c)
	}
	switch {
	case err != nil:
		return c, fmt.Errorf("reading the quick join's claim: %w", err)
	case c.Asked != q.asked():
		return c, domain.Refuse(domain.CodeIDReused, "the id %s was used for a different quick join", strictjson.Quote(q.ID))
	}
	c.at = at
	return c, nil
}

var errNeedsOwnTurn = errors.New("the lobby of a shared turn has refused")

// takeTurn tries lobbies until one gives the answer for the caller. A shared turn is for one lobby only.
func (s *Service) takeTurn(ctx context.Context, bucket int, q *quickJoin, c *claim, mayShare bool) (replied, error) {
	t, err := s.awaitTurn(ctx, bucket, q, mayShare)
	if err != nil {
		return replied{}, err
	}
	defer t.end()
	for {
		if c.Lobby != "" {
			answer, final, err := s.tryLobby(ctx, q, *c)
			if err != nil || final || c.New && len(c.Refused) >= maxRefusals {
				return answer, err
			}
			if c.Lobby, c.Refused = "", append(c.Refused, c.Lobby); t.shared {
				return answer, errNeedsOwnTurn
			}
		}
		offer := t.offer
		if !t.shared {
			offer, err = s.choose(ctx, q, c)
		}
		if err == nil {
			err = s.aim(ctx, q, c, offer)
		}
		if err != nil {
			return replied{}, cmp.Or(s.confirmClaim(ctx, c.key, c.at), err)
		}
		moved := jsonout.Value(nil, c)
		c.at, err = s.store.Claims.Swap(ctx, c.key, moved, c.at)
		if err != nil {
			return replied{}, err
		}
		q.stored = append(q.stored, len(moved))
	}
}

// confirmClaim fails if a claim has moved on from the sequence that was read. A refusal writes nothing, so no swap
// would find that out.
func (s *Service) confirmClaim(ctx context.Context, key string, read store.Sequence) error {
	_, at, err := s.store.Claims.Get(ctx, key)
	if err == nil && at != read {
		return store.ErrConflict
	}
	return err
}

// choose returns the best lobby that has not refused a claim, or nil.
func (s *Service) choose(ctx context.Context, q *quickJoin, c *claim) (*directory.Offer, error) {
	offers, _, err := s.findOffers(ctx, q.query(c.Refused))
	switch {
	case len(offers) == 0, !offers[0].Seated && len(c.Refused) >= maxRefusals:
		return nil, err
	case !offers[0].Seated && s.masksAny(offers[0].Lobby, q.Players):
		c.Refused = append(c.Refused, offers[0].Lobby)
		return s.choose(ctx, q, c)
	}
	return &offers[0], nil
}

// findOffers puts together every worker's answer to a quick join's query, with the best lobby first.
func (s *Service) findOffers(ctx context.Context, query directory.Query) (offers []directory.Offer, apart map[domain.PlayerID]bool, err error) {
	shares, err := s.search(ctx, query)
	apart = map[domain.PlayerID]bool{}
	for _, part := range shares {
		offers = append(offers, part.Offers...)
		for _, id := range part.Apart {
			apart[id] = true
		}
	}
	slices.SortFunc(offers, directory.Better)
	return offers, apart, err
}

// aim moves a claim on to an offer or, without one, to a new lobby.
func (s *Service) aim(ctx context.Context, q *quickJoin, c *claim, offer *directory.Offer) (err error) {
	if offer != nil {
		c.Lobby, c.New, c.Seated = offer.Lobby, false, offer.Seated
		return nil
	}
	c.Lobby, c.New, c.Seated = domain.LobbyID(uuid.Must(uuid.NewV7()).String()), true, false
	_, err = s.rehearse(ctx, q)
	return err
}

// masksAny reports whether one of the players was erased from the lobby, which would seat them under their stand-in.
func (s *Service) masksAny(lobby domain.LobbyID, players []domain.PlayerID) bool {
	return slices.ContainsFunc(players, func(id domain.PlayerID) bool {
		return s.data.erasures.Player(lobby, s.cfg.Clock.Now(), id) != id
	})
}

// rehearse tries the create and the join in memory, so that a party that would be refused leaves no empty lobby behind.
// It returns how many seats the new lobby would have left for other quick joins.
func (s *Service) rehearse(ctx context.Context, q *quickJoin) (room int, err error) {
	if q.Create == nil {
		return 0, domain.Refuse(domain.CodeLobbyNotFound, "no open lobby has those attributes and room")
	}
	env := domain.Env{Now: s.cfg.Clock.Now(), Lifetime: s.cfg.Retention / 2, Rules: celrules.Language}
	env.Catalog, err = s.catalogs.Get(ctx, domain.CatalogRef{Name: q.Create.Request.Command.(domain.Create).CatalogName()})
	if err != nil {
		return 0, err
	}
	lobby, views := domain.NewLobby("new"), new(projections.Views)
	for _, command := range []sent{*q.Create, q.Join} {
		command.Request.TokenClaims = command.TokenClaims
		out := lobby.Step(&command.Request, env)
		for _, record := range out.Records {
			out.Refusal = cmp.Or(out.Refusal, record.Error)
			views.Apply(record)
		}
		if out.Refusal != nil {
			return 0, out.Refusal
		}
	}
	if listing := views.Listing(); listing.Visibility == "public" && (listing.Joinable || q.InProgress && views.AdmitsLate()) {
		room = listing.FreeSeats
	}
	return room, nil
}

// tryLobby reports whether the lobby's answer is the one for the caller.
func (s *Service) tryLobby(ctx context.Context, q *quickJoin, c claim) (answer replied, final bool, err error) {
	send := func(command sent) replied {
		answer := s.decide(ctx, c.Lobby, command)
		if answer.Receipt.Revision != 0 && !answer.Receipt.Duplicate {
			q.stored = append(q.stored, answer.Receipt.Bytes)
		}
		return answer
	}
	if c.New && q.Create != nil {
		if refusal := send(*q.Create).Refusal; refusal != nil && refusal.Code != domain.CodeIDReused {
			return replied{}, false, refusal
		}
	}
	answer = send(q.Join)
	switch refusal := answer.Refusal; {
	case refusal == nil, mayPass(refusal), refusal.Code == domain.CodeIDReused:
		return answer, true, nil // The lobby has taken this id, or may yet take it.
	case refusal.Code == domain.CodeLobbyClosed, refusal.Code == domain.CodeLobbyNotFound:
		return answer, false, nil
	}
	return answer, c.Seated, nil // Another lobby would seat a player twice.
}
