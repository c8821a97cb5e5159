package owner

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/muster/muster/bus/internal/reply"
	"github.com/muster/muster/bus/internal/store"
	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/strictjson"
	"github.com/muster/muster/internal/wire"
	"github.com/muster/muster/projections"
)

// MaxHistory is the most records in one page of lobbies.history.
const MaxHistory = 1000

var buffers = sync.Pool{New: func() any { return new(make([]byte, 0, 4096)) }}

var errLeaseLapsed = errors.New("this worker's lease has lapsed")

// exchange is a task with its answer in the making.
type exchange struct {
	*Task
	request domain.Request
	answer  []byte
	code    domain.Code // of a stored refusal
}

func (l *lobby) serve(t *Task) {
	h := l.bucket.host
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	x := exchange{Task: t, answer: (*buffer)[:0]}
	l.lingered = false
	err := l.guard(func() error { return l.answer(&x) })
	*buffer = x.answer
	if errors.Is(err, ErrMoved) { // It comes only from the waits before a request is decided.
		t.Sender.Redirect()
		return
	}
	// Even a stored command is acknowledged only under a good lease: a new owner may have loaded the lobby
	// just before the record landed, and a get there would not yet see it.
	if t.Kind != recovery && (!h.Leased() || l.bucket.forfeited()) {
		err = errLeaseLapsed
	}
	if err != nil {
		x.answer, x.code = reply.Failed(l.id, x.request.ID, err), reply.Refusal(err).Code
		h.logFailure(l, &x, err)
	}
	t.Sender.Answer(x.answer)
	if t.Kind == Command {
		h.Count(x.request.Command, x.code)
		h.Metrics.Latency.Observe(time.Since(t.arrived).Seconds())
	}
}

func (l *lobby) answer(x *exchange) error {
	switch x.Kind {
	case Command:
		return l.command(x)
	case Get:
		return l.get(x)
	case History:
		return l.history(x)
	case Confirm:
		return l.confirm(x)
	}
	// An entry that is not awaited may be a new one, for a lobby that closed and left memory during the scan.
	if x.scanned != nil && !l.touched && !l.bucket.isUnheardOf(l) {
		l.adopt(x.scanned)
	}
	l.exists = l.exists || l.state == nil
	l.tend(chores{announce: true})
	return nil
}

func (l *lobby) command(x *exchange) error {
	req := &x.request
	if err := req.UnmarshalJSON(x.Data); err != nil {
		return err
	}
	if req.ID == "" {
		req.ID = uuid.Must(uuid.NewV7()).String()
	}
	out, err := l.step(req)
	var record *domain.Record
	switch {
	case err != nil:
		return err
	case out.Refusal != nil:
		return out.Refusal
	case out.Repeats != 0:
		if record, out.encoded, err = l.repeated(req, out.Repeats); err != nil {
			return err
		}
	default:
		record = out.Records[len(out.Records)-1]
	}
	if record.Error != nil {
		x.code = record.Error.Code
	}
	x.answer = reply.Stored(x.answer, record, out.encoded, out.Repeats != 0)
	return nil
}

// repeated returns the record that req repeats, and its JSON.
func (l *lobby) repeated(req *domain.Request, revision domain.Revision) (*domain.Record, []byte, error) {
	entry, err := l.bucket.stream.Get(l.bucket.begun, l.state.sequences[revision-1])
	record := new(domain.Record)
	if err == nil {
		err = record.UnmarshalJSON(entry.Data)
	}
	if err != nil {
		l.state = nil
		return nil, nil, fmt.Errorf("reading revision %d again: %w", revision, err)
	}
	record.Secret = entry.Secret
	if err := record.CheckRepeat(req); err != nil {
		return nil, nil, err
	}
	encoded, err := record.MarshalJSON()
	return record, encoded, err
}

// present readies the lobby for a read. A full store holds up timers, but not reads.
func (l *lobby) present() error {
	if l.state == nil || !l.state.stalled {
		if _, err := l.step(nil); err != nil && (!errors.Is(err, store.ErrFull) || l.state == nil) {
			return err
		}
	}
	if !l.state.created() {
		return reply.Refuse(domain.CodeLobbyNotFound, "there is no lobby %s", l.id)
	}
	return nil
}

func (l *lobby) get(x *exchange) error {
	var options projections.Options
	if err := projections.CheckName(x.View); err != nil {
		return err
	}
	if err := strictjson.Unmarshal(x.Data, &options); err != nil {
		return reply.Invalid(err)
	}
	if err := l.present(); err != nil {
		return err
	}
	views := &l.state.views
	var err error
	x.answer, err = views.AppendJSON(wire.BeginView(x.answer, string(l.id), uint64(views.Revision())), x.View, options, l.bucket.host.Now())
	x.answer = append(x.answer, '}')
	return err
}

func (l *lobby) history(x *exchange) error {
	var req wire.HistoryRequest
	if err := strictjson.Unmarshal(x.Data, &req); err != nil {
		return reply.Invalid(err)
	}
	if err := l.present(); err != nil {
		return err
	}
	if req.Limit <= 0 || req.Limit > MaxHistory {
		req.Limit = MaxHistory
	}
	rest := l.state.sequences[min(req.After, uint64(len(l.state.sequences))):]
	page, size := wire.HistoryReply[jsontext.Value]{}, 0
	if len(rest) > 0 {
		err := l.bucket.stream.Scan(l.bucket.begun, string(l.id), rest[0]-1, func(entry store.Entry) bool {
			n := len(page.Records)
			if size += len(entry.Data) + 1; entry.Sequence != rest[n] || n > 0 && size > reply.PageBytes {
				return false
			}
			page.Records = append(page.Records, entry.Data)
			return n+1 < min(req.Limit, len(rest))
		})
		if err == nil && len(page.Records) == 0 {
			l.state, err = nil, store.ErrGone
		}
		if err != nil {
			return err
		}
	}
	page.More = len(page.Records) < len(rest)
	var err error
	x.answer, err = reply.OK(page)
	return err
}

func (l *lobby) confirm(x *exchange) error {
	err := l.present()
	if refusal, refused := errors.AsType[*domain.Refusal](err); err != nil && (!refused || refusal.Code != domain.CodeLobbyNotFound) {
		return err
	}
	if listing := l.state.views.Listing(); listing.Code != string(x.Data) || listing.Phase == domain.PhaseClosed {
		return noSuchCode(string(x.Data))
	}
	x.answer, err = reply.OK(wire.FindReply{Lobby: string(l.id)})
	return err
}
