package why

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
	"github.com/muster/muster/replay/internal/words"
)

// uiHistory is what has happened to one viewer's queue.
type uiHistory struct {
	readiness
	queued map[domain.PlayerID]*domain.Record

	released    int
	lastRelease *domain.Record
	dropped     []domain.PlayerID // by the record lastDrop
	lastDrop    *domain.Record
}

// readiness is what a viewer's UI has said since the lobby last forgot what it had said.
type readiness struct {
	// forgotten names what made the lobby forget, to follow "since". It is empty if only the viewer's join did.
	forgotten      string
	newEpoch       bool
	readied        *domain.Record
	readiedFor     *[]domain.PlayerID
	covered, reset map[domain.PlayerID]*domain.Record // by the ui_ready or ui_reset that last named each
}

func (c *Causes) noteUI(r *domain.Record, e domain.Event) {
	switch e := e.(type) {
	case domain.PlayerReconnected:
		c.person(e.Player).ui.readiness = readiness{forgotten: fmt.Sprintf("their connecting at revision %d", r.Revision)}
	case domain.Travelled:
		travelled := readiness{forgotten: fmt.Sprintf("the `travel` of revision %d", r.Revision), newEpoch: true}
		for _, p := range c.people {
			p.ui.readiness = travelled
		}
	case domain.UIReadied:
		h := &c.person(e.Player).ui
		h.readied, h.readiedFor = r, e.For
		if e.For == nil {
			h.reset = nil
			break
		}
		for _, id := range *e.For {
			h.covered = with(h.covered, id, r)
			delete(h.reset, id)
		}
	case domain.UIWasReset:
		h := &c.person(e.Player).ui
		if e.For == nil {
			h.readiness = readiness{forgotten: fmt.Sprintf("the `ui_reset` of revision %d", r.Revision)}
			break
		}
		for _, id := range *e.For {
			h.reset = with(h.reset, id, r)
		}
	}
}

func with(records map[domain.PlayerID]*domain.Record, id domain.PlayerID, r *domain.Record) map[domain.PlayerID]*domain.Record {
	if records == nil {
		records = map[domain.PlayerID]*domain.Record{}
	}
	records[id] = r
	return records
}

func (c *Causes) noteQueues(r *domain.Record, changes []projections.QueueChange) {
	for _, change := range changes {
		switch h := &c.person(change.Viewer).ui; change.Kind {
		case "queued":
			h.queued = with(h.queued, change.Player, r)
		case "released":
			h.released, h.lastRelease = h.released+1, r
		case "dropped":
			if h.lastDrop != r {
				h.dropped, h.lastDrop = nil, r
			}
			h.dropped = append(h.dropped, change.Player)
		}
	}
}

func (c *Causes) explainNotifications(views *projections.Views, id domain.PlayerID, p *person, end time.Time) []string {
	queue, _ := views.Notifications(id, 0) // The caller has found them a member.
	h, name := &p.ui, c.scene.Name(id)
	var paragraph []string
	switch n := len(queue.Pending); {
	case p.bot:
		return []string{name + " is a bot, and bots get no notifications."}
	case p.dropped != nil:
		paragraph = c.explainDrop(id, p)
	case p.headless:
		return []string{name + " joined headless, and so has no UI to notify."}
	case c.closed != nil && h.lastDrop == c.closed:
		title := fmt.Sprintf("%s never reached %s before the lobby closed.", words.Count(len(h.dropped), "notification"), name)
		paragraph = append([]string{title}, c.explainPending(p, h.dropped, end)...)
	case n == 0:
		paragraph = []string{fmt.Sprintf("No notification was waiting for %s.", name)}
	default:
		paragraph = append([]string{fmt.Sprintf("%s had not reached %s.", words.Count(n, "notification"), name)}, c.explainPending(p, queue.Pending, end)...)
	}
	paragraph = append(paragraph, refusal(p.refused["ui"])...)
	if h.lastDrop != nil && h.lastDrop != c.closed {
		paragraph = append(paragraph, fmt.Sprintf("What was pending about %s was dropped at %s, when %s.", c.scene.Names(h.dropped), where(h.lastDrop), c.deed(h.lastDrop)))
	}
	if h.lastRelease != nil {
		stay := ""
		if p.leftBefore != nil {
			stay = " in this stay"
		}
		paragraph = append(paragraph, fmt.Sprintf("%s had been released to them%s, the last at %s.", words.Count(h.released, "notification"), stay, where(h.lastRelease)))
	}
	if waiting := viewersWaitingOn(views, id); len(waiting) > 0 {
		paragraph = append(paragraph, fmt.Sprintf("The news of their own team was still held for %s, for want of a `ui_ready` that covers them.", c.scene.Names(waiting)))
	}
	return paragraph
}

func (c *Causes) explainDrop(id domain.PlayerID, p *person) []string {
	paragraph := []string{fmt.Sprintf("No notification could reach %s, who had not been connected since %s.", c.scene.Name(id), where(p.dropped))}
	if c.closed != nil {
		return paragraph
	}
	paragraph = append(paragraph, c.seatHeld(id))
	if p.headless {
		return paragraph
	}
	return append(paragraph, "On connecting they start with every player's team pending, until their UI sends `ui_ready`.")
}

// explainPending has one sentence for each reason why a viewer's notifications are held.
func (c *Causes) explainPending(viewer *person, pending []domain.PlayerID, end time.Time) []string {
	var reasons []string
	held := map[string][]domain.PlayerID{}
	for _, id := range pending {
		reason := c.whyHeld(viewer, id)
		if held[reason] == nil {
			reasons = append(reasons, reason)
		}
		held[reason] = append(held[reason], id)
	}
	sentences := make([]string, len(reasons))
	for i, reason := range reasons {
		ids := held[reason]
		oldest := viewer.firstQueued(ids)
		sentences[i] = fmt.Sprintf("The %s of %s had been held for %s%s, since %s, because %s.",
			words.Choose(len(ids), "team", "teams"), c.scene.Names(ids), words.Choose(len(ids), "", "up to "),
			words.Duration(end.Sub(oldest.At)), where(oldest), reason)
	}
	return sentences
}

// firstQueued falls back on the viewer's join, for a history that was edited into one where they join twice.
func (p *person) firstQueued(ids []domain.PlayerID) *domain.Record {
	records := make([]*domain.Record, len(ids))
	for i, id := range ids {
		records[i] = cmp.Or(p.ui.queued[id], p.joined)
	}
	return slices.MinFunc(records, func(a, b *domain.Record) int { return cmp.Compare(a.Revision, b.Revision) })
}

// whyHeld says why a viewer's UI is not ready for a player, to follow "because".
func (c *Causes) whyHeld(viewer *person, id domain.PlayerID) string {
	h, subject := &viewer.ui, c.person(id)
	switch {
	case h.reset[id] != nil:
		return fmt.Sprintf("the `ui_reset` of revision %d named them, and no `ui_ready` had since", h.reset[id].Revision)
	case h.covered[id] != nil && subject.leftBefore != nil:
		return fmt.Sprintf("%s %s, and no `ui_ready` had covered them since", c.scene.Name(id), subject.afresh())
	case h.readied != nil:
		since := ""
		if h.forgotten != "" || viewer.leftBefore != nil {
			since = " since " + cmp.Or(h.forgotten, fmt.Sprintf("revision %d", viewer.joined.Revision))
		}
		return fmt.Sprintf("no `ui_ready` covered them%s: the last, at revision %d, was for %s", since, h.readied.Revision, c.scene.Covered(h.readiedFor))
	case h.newEpoch:
		return "no `ui_ready` for the new epoch had followed " + h.forgotten
	case h.forgotten != "":
		return "no `ui_ready` had followed " + h.forgotten
	case viewer.leftBefore != nil:
		return fmt.Sprintf("they %s, and no `ui_ready` had been accepted since", viewer.afresh())
	case viewer.sentUIReady:
		return "every `ui_ready` of theirs had been refused"
	}
	return "their UI had never sent `ui_ready`"
}

func viewersWaitingOn(views *projections.Views, id domain.PlayerID) []domain.PlayerID {
	return slices.DeleteFunc(views.Viewers(), func(viewer domain.PlayerID) bool {
		queue, _ := views.Notifications(viewer, views.Revision()) // A viewer is a member.
		return viewer == id || !slices.Contains(queue.Pending, id)
	})
}
