package bus

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/muster/muster/bus/internal/owner"
	"github.com/muster/muster/bus/internal/reply"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/wire"
)

// The first token of a request's path. Clients send the first three, and workers all but the third.
const (
	pathCommand   = "cmd"       // .lobby
	pathGet       = "get"       // .lobby.view
	pathCall      = "api"       // .call
	pathHistory   = "history"   // .lobby
	pathConfirm   = "confirm"   // .lobby
	pathFind      = "find"      // .bucket
	pathQuickJoin = "quickjoin" // .bucket
	pathSearch    = "search"
)

// Every request is held to a command's limits.
var maxBodyBytes, maxDepth = domain.Limits()["command_bytes"], domain.Limits()["command_depth"]

// request is something that a client, another worker or the service itself is waiting for.
type request struct {
	owner.Task
	service *Service
	path    string // the subject, without its namespace
	kind    string // the path's first token
	bucket  int

	origin  origin
	inbox   string      // where the answer goes, if anywhere
	answers chan []byte // likewise, for the service's own
}

type origin int

const (
	fromClient origin = iota
	fromWorker
	fromSelf
)

// parse works out whose request it is.
func (r *request) parse() (err error) {
	kind, rest, _ := strings.Cut(r.path, ".")
	r.kind, r.Sender = kind, r
	switch kind {
	case pathCall, pathSearch:
		return nil
	case pathFind, pathQuickJoin:
		if r.bucket, err = strconv.Atoi(rest); err != nil || r.bucket < 0 || r.bucket >= wire.Buckets {
			return reply.Refuse(domain.CodeInvalidCommand, "there is no bucket %q", rest)
		}
		return nil
	case pathCommand:
		r.Kind = owner.Command
	case pathHistory:
		r.Kind = owner.History
	case pathConfirm:
		r.Kind = owner.Confirm
	case pathGet:
		r.Kind = owner.Get
		if dot := strings.LastIndexByte(rest, '.'); dot >= 0 {
			rest, r.View = rest[:dot], rest[dot+1:]
		}
	default:
		return fmt.Errorf("this worker does not know the request %q", kind)
	}
	if err := domain.LobbyID(rest).Check(); err != nil {
		return err
	}
	r.Lobby, r.bucket = domain.LobbyID(strings.Clone(rest)), wire.Bucket(rest)
	return checkSize(r.Data)
}

func checkSize(body []byte) error {
	if len(body) > maxBodyBytes {
		return reply.Refuse(domain.CodeTooLarge, "the request has %d bytes, and the limit is 64 KiB", len(body))
	}
	return nil
}

// Answer implements [owner.Sender].
func (r *request) Answer(answer []byte) {
	switch {
	case r.origin == fromSelf:
		r.answers <- bytes.Clone(answer)
	case r.inbox != "":
		r.service.publish(r.inbox, answer)
	}
	if r.origin == fromClient {
		r.service.unanswered.Done()
	}
}

// fail answers a request that no lobby has seen.
func (r *request) fail(err error) {
	var command domain.Request
	if r.kind == pathCommand {
		_ = command.UnmarshalJSON(r.Data) // Only for its id and type, if they can be read.
		r.service.host.Count(command.Command, reply.Refusal(err).Code)
	}
	r.Answer(reply.Failed(r.Lobby, command.ID, err))
}

func (r *request) finish(answer []byte, err error) {
	if err != nil {
		r.fail(err)
	} else {
		r.Answer(answer)
	}
}

func (s *Service) receive(msg *nats.Msg) {
	if msg.Reply != "" && !wire.IsInbox(msg.Reply, s.cfg.InboxPrefixes) {
		s.troubles.Warn().Str("subject", msg.Subject).Str("reply", msg.Reply).Msg("dropped a request whose reply subject is not an inbox")
		return
	}
	s.unanswered.Add(1)
	s.route(&request{service: s, path: msg.Subject[len(s.namespace)+1:], Task: owner.Task{Data: msg.Data}, inbox: msg.Reply})
}

// ask sends a request of the service's own to whichever worker it is for.
func (s *Service) ask(ctx context.Context, path string, body []byte) ([]byte, error) {
	r := &request{service: s, path: path, Task: owner.Task{Data: body}, origin: fromSelf, answers: make(chan []byte, 1)}
	s.route(r)
	select {
	case answer := <-r.answers:
		return answer, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("waiting for the lobby: %w", ctx.Err())
	}
}
