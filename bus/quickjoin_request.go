package bus

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/muster/muster/bus/internal/directory"
	"github.com/muster/muster/bus/modes"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/internal/strictjson"
)

// maxExcluded is the most lobbies that a quick join may name in exclude.
const maxExcluded = 64

// quickJoinRequest is the body of lobbies.quick_join.
type quickJoinRequest protocol.QuickJoinRequest

// quickJoin is what a request comes to: what to look for, and the commands to send.
type quickJoin struct {
	ID         string
	Players    []domain.PlayerID
	Attributes map[string]string `json:",omitzero"`
	Exclude    []string
	InProgress bool
	Join       sent
	Create     *sent

	stored []int // the size of each record so far
}

func (q *quickJoin) bucket() int { return protocol.Bucket(digest(q.Attributes)) }

func (s *Service) newQuickJoin(req quickJoinRequest) (q quickJoin, err error) {
	q = quickJoin{ID: req.ID, Exclude: req.Exclude, InProgress: req.InProgress}
	if q.ID == "" {
		q.ID = uuid.Must(uuid.NewV7()).String()
	}
	if err := req.useMode(s.Modes()); err != nil {
		return q, err
	}
	q.Attributes, err = withMode(req.Attributes, req.Mode)
	if err := cmp.Or(err, checkExcluded(q.Exclude)); err != nil {
		return q, err
	}
	party := domain.JoinParty{Players: req.Players, Party: req.Party}
	if req.Create != nil {
		// The new lobby gets the attributes that were asked for, so that the next caller finds it.
		create := *req.Create
		create.Attributes = map[string]string{}
		maps.Copy(create.Attributes, req.Create.Attributes)
		maps.Copy(create.Attributes, q.Attributes)
		party.Password, q.Create = create.Password, &sent{}
		q.Create.Request, err = checked(domain.Request{ID: "create:" + digest(q.ID), Source: req.Source, Command: create})
		if err != nil {
			return q, err
		}
	}
	for _, join := range req.Players {
		q.Players = append(q.Players, join.Player)
	}
	q.Join.Request, err = checked(domain.Request{ID: q.ID, Source: req.Source, Command: party})
	return q, err
}

// useMode gives the request the whole create of the mode that it names. A mode that the service does not have only
// narrows the search, unless the create names it.
func (q *quickJoinRequest) useMode(known modes.Modes) error {
	if _, isKnown := known[q.Mode]; isKnown && q.Create == nil {
		q.Create = &domain.Create{Mode: q.Mode}
	}
	if q.Create == nil {
		return nil
	}
	create, err := known.Complete(*q.Create)
	q.Create, q.Mode = &create, cmp.Or(q.Mode, create.Mode)
	return err
}

func checkExcluded(lobbies []string) error {
	if len(lobbies) > maxExcluded {
		return domain.Refuse(domain.CodeTooLarge, `field "exclude" has %d lobbies, and the limit is %d`, len(lobbies), maxExcluded)
	}
	for _, id := range lobbies {
		if domain.LobbyID(id).Check() != nil {
			return domain.Refuse(domain.CodeInvalidCommand, `field "exclude" has %s, which is not a lobby id`, strictjson.Quote(id))
		}
	}
	return nil
}

// checked puts a request through the checks of shape that a client's command meets.
func checked(req domain.Request) (read domain.Request, err error) {
	err = read.UnmarshalJSON(jsonout.Value(nil, req))
	return read, err
}

func digest(value any) string {
	sum := sha256.Sum256(jsonout.Value(nil, value))
	return hex.EncodeToString(sum[:16])
}

// asked tells a repeat from another quick join with the same id.
func (q *quickJoin) asked() string {
	asked := []any{q.Players, q.Attributes}
	if len(q.Exclude) > 0 || q.InProgress { // Without these, the hash is the one that the first release stored.
		asked = append(asked, slices.Sorted(slices.Values(q.Exclude)), q.InProgress)
	}
	return digest(asked)
}

// query asks for the best lobby, other than those that have refused this quick join.
func (q *quickJoin) query(refused []domain.LobbyID) directory.Query {
	except := slices.Clone(refused)
	for _, id := range q.Exclude {
		except = append(except, domain.LobbyID(id))
	}
	size := len(q.Players)
	for _, join := range q.Join.Request.Command.(domain.JoinParty).Players {
		size += len(join.Companions)
	}
	return directory.Query{Attributes: q.Attributes, Party: size, Players: q.Players, Except: except, InProgress: q.InProgress}
}

// sharedQuery is the part of its query that a quick join may have in common with others.
func (q *quickJoin) sharedQuery() directory.Query {
	query := q.query(nil)
	query.Players, query.Except = nil, nil
	return query
}

// crowd is equal for parties of one size who ask for the same lobbies, and would make the same new one.
func (q *quickJoin) crowd() string {
	if q.Create == nil {
		return digest(q.sharedQuery())
	}
	return digest([]any{q.sharedQuery(), q.Create.Request.Command})
}
