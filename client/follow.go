package client

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/protocol"
	"github.com/muster/muster/internal/strictjson"
	"github.com/muster/muster/projections"
)

// errDone ends a watch whose lobby has closed, or whose caller has left the loop.
var errDone = errors.New("the watch is done")

var publishedViews = protocol.PublishedViews()

// follower is one watch. All of it runs in its caller's goroutine.
//
// It passes on published messages while they follow each other. When in doubt, and at intervals, it refreshes: it asks
// for the present state, and uses the answers only after the messages that came before them, so that a refresh never
// makes it skip one that it has.
type follower struct {
	client  *Client
	lobby   domain.LobbyID
	options WatchOptions
	inbox   *inbox
	yield   func(Message) bool

	at      cursor
	views   map[string]heldView
	notices notices
	// answers is the refresh whose mark has yet to come out of the inbox. There is one at a time.
	answers *answers
	// doubtful asks for a refresh as soon as there can be one.
	doubtful bool
	// begun is set once the service has answered, and from then on is waited for without limit.
	begun bool
}

// answers is the state of the lobby as a refresh found it.
type answers struct {
	views  []heldView
	head   domain.Revision
	closed bool
}

// follow always returns an error, which is errDone if all is well.
func follow(ctx context.Context, c *Client, lobby domain.LobbyID, options WatchOptions, yield func(Message) bool) error {
	f := &follower{client: c, lobby: lobby, options: options, yield: yield, views: map[string]heldView{}}
	kinds, err := f.subjects()
	if err != nil {
		return err
	}
	if f.at, err = parseCursor(options.After); err != nil {
		return err
	}
	if f.inbox, err = openInbox(c.conn, kinds); err != nil {
		return err
	}
	defer f.inbox.close()
	ticker := time.NewTicker(c.options.Refresh)
	defer ticker.Stop()
	for err = f.begin(ctx, ticker.C); err == nil; {
		err = f.step(ctx, ticker.C)
	}
	return err
}

// subjects returns the kind of message on each subject that the watch needs. The lobby view tells of the close, and
// records tell which notifications have been overtaken.
func (f *follower) subjects() (map[string]string, error) {
	if err := f.lobby.Check(); err != nil {
		return nil, err
	}
	names, lobby := f.client.subjects, string(f.lobby)
	kinds := map[string]string{names.View(lobby, projections.ViewLobby): projections.ViewLobby}
	for _, view := range f.options.Views {
		if !slices.Contains(publishedViews, view) {
			return nil, refuse(domain.CodeUnknownView, "the views that can be watched are %v, not %s", publishedViews, strictjson.Quote(view))
		}
		kinds[names.View(lobby, view)] = view
	}
	if f.options.Records || f.options.Viewer != "" {
		kinds[names.Events(lobby)] = KindRecord
	}
	if viewer := f.options.Viewer; viewer != "" {
		// An overlong subject would make the server close the connection.
		if quoted, err := encode(viewer); err != nil || new(domain.PlayerID).UnmarshalJSON(quoted) != nil {
			return nil, refuse(domain.CodeInvalidCommand, "%s is not a player id", strictjson.Quote(viewer))
		}
		kinds[names.Notify(lobby, string(viewer))] = KindNotification
	}
	return kinds, nil
}

// begin delivers the present views, and settles where records start.
func (f *follower) begin(ctx context.Context, tick <-chan time.Time) error {
	fromNow := f.options.After == ""
	err := f.refresh(ctx)
	for f.options.Wait && codeOf(err) == domain.CodeLobbyNotFound {
		f.begun, fromNow = true, false
		if _, err = f.inbox.wait(ctx, tick); err == nil {
			err = f.refresh(ctx)
		}
	}
	if err != nil {
		return err
	}
	f.begun = true
	if fromNow {
		f.at.record = f.answers.views[0].revision
	}
	f.at.clamp(f.answers.head)
	return f.offerViews(f.answers.views)
}

func (f *follower) step(ctx context.Context, tick <-chan time.Time) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-tick:
		f.doubtful = true
	default:
	}
	if f.doubtful && f.answers == nil {
		return f.refresh(ctx)
	}
	switch l, overflowed := f.inbox.take(); {
	case overflowed:
		f.inbox.resume()
		return f.refresh(ctx) // An earlier refresh's mark may be lost too.
	case l != nil:
		return f.read(ctx, l)
	}
	due, err := f.inbox.wait(ctx, tick)
	f.doubtful = f.doubtful || due
	return err
}

func (f *follower) read(ctx context.Context, l *letter) error {
	switch l.kind {
	case markDoubt:
		f.doubtful = true
		return nil
	case markAnswered:
		return f.useAnswers(ctx)
	case KindRecord:
		return f.readRecord(ctx, l)
	case KindNotification:
		return f.readNotification(ctx, l.data)
	}
	view, err := parseView(l.kind, l.data, true)
	if err != nil {
		f.doubtful = true
		return nil
	}
	f.doubtful = f.doubtful || view.closed
	return f.offerViews([]heldView{view})
}

// refresh asks for the lobby's present state. The lobby view comes first, so that if it is closed the rest are final.
func (f *follower) refresh(ctx context.Context) error {
	found := &answers{}
	others := slices.DeleteFunc(slices.Clone(f.options.Views), func(name string) bool { return name == projections.ViewLobby })
	for _, name := range append([]string{projections.ViewLobby}, others...) {
		reply, err := persist(ctx, f, func() ([]byte, error) { return f.client.GetJSON(ctx, f.lobby, name, nil) })
		if err != nil {
			return err
		}
		view, err := parseView(name, reply, false)
		if err != nil {
			return err
		}
		found.views = append(found.views, view)
		found.head, found.closed = max(found.head, view.revision), found.closed || view.closed
	}
	if err := f.askNotifications(ctx); err != nil {
		return err
	}
	f.answers, f.doubtful = found, false
	f.inbox.settle()
	f.inbox.add(&letter{kind: markAnswered})
	return nil
}

func (f *follower) useAnswers(ctx context.Context) error {
	found := f.answers
	if f.answers = nil; found == nil {
		return nil
	}
	if err := f.fillRecords(ctx, found.head); err != nil {
		return err
	}
	if err := f.offerViews(found.views); err != nil {
		return err
	}
	if err := f.deliverRecovered(lastPlace); err != nil {
		return err
	}
	if found.closed {
		return errDone
	}
	return nil
}

// persist repeats a request through an outage of any length, once the watch has begun.
func persist[T any](ctx context.Context, f *follower, ask func() (T, error)) (T, error) {
	for {
		answer, err := ask()
		switch {
		case !f.begun || !errors.Is(err, ErrNoAnswer):
			return answer, err
		case ctx.Err() != nil:
			return answer, ctx.Err()
		}
	}
}

func (f *follower) emit(kind string, revision domain.Revision, data []byte) error {
	if !f.yield(Message{Kind: kind, Revision: revision, JSON: data, Cursor: f.at.text(f.options.Viewer != "")}) {
		return errDone
	}
	return nil
}
