package why

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/projections"
	"github.com/muster/muster/replay/internal/story"
	"github.com/muster/muster/replay/internal/words"
)

// uiHistory is what has happened to one viewer's queue.
type uiHistory struct {
	restarted *domain.Record // the reconnect or travel that last wiped what the UI had said
	readied   *cause
	resetAll  *domain.Record
	reset     map[domain.PlayerID]*domain.Record
	queued    map[domain.PlayerID]*domain.Record

	released    int
	lastRelease *domain.Record
	dropped     []domain.PlayerID // by the record lastDrop
	lastDrop    *domain.Record
}

func (h *uiHistory) restart(r *domain.Record) {
	h.restarted, h.readied, h.resetAll, h.reset = r, nil, nil, nil
}

func (c *Causes) noteUI(r *domain.Record, e domain.Event) {
	switch e := e.(type) {
	case domain.PlayerReconnected:
		c.person(e.Player).ui.restart(r)
	case domain.Travelled:
		for _, p := range c.people {
			p.ui.restart(r)
		}
	case domain.UIReadied:
		h := &c.person(e.Player).ui
		h.readied = &cause{r, e}
		if e.For == nil {
			h.resetAll, h.reset = nil, nil
		}
	case domain.UIWasReset:
		h := &c.person(e.Player).ui
		if e.For == nil {
			h.readied, h.resetAll, h.reset = nil, r, nil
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
	h := &p.ui
	var paragraph []string
	switch n := len(queue.Pending); {
	case p.bot:
		return []string{fmt.Sprintf("%s is a bot, and bots get no notifications.", id)}
	case p.headless:
		return []string{fmt.Sprintf("%s joined headless, and so has no UI to notify.", id)}
	case p.dropped != nil:
		paragraph = []string{
			fmt.Sprintf("No notification could reach %s, who had not been connected since %s.", id, where(p.dropped)),
			"On connecting they start with every player's team pending, until their UI sends `ui_ready`.",
		}
	case c.closed != nil && h.lastDrop == c.closed:
		title := fmt.Sprintf("%s never reached %s before the lobby closed.", words.Count(len(h.dropped), "notification"), id)
		paragraph = append([]string{title}, h.explainPending(h.dropped, p.joined, end)...)
	case n == 0:
		paragraph = []string{fmt.Sprintf("No notification was waiting for %s.", id)}
	default:
		paragraph = append([]string{fmt.Sprintf("%s had not reached %s.", words.Count(n, "notification"), id)}, h.explainPending(queue.Pending, p.joined, end)...)
	}
	paragraph = append(paragraph, refusal(p.refused["ui"])...)
	if h.lastDrop != nil && h.lastDrop != c.closed {
		paragraph = append(paragraph, fmt.Sprintf("What was pending about %s was dropped at %s, when %s.", words.List(h.dropped), where(h.lastDrop), deed(h.lastDrop)))
	}
	if h.lastRelease != nil {
		paragraph = append(paragraph, fmt.Sprintf("%s had been released to them, the last at %s.", words.Count(h.released, "notification"), where(h.lastRelease)))
	}
	if blind := viewersWaitingOn(views, id); len(blind) > 0 {
		paragraph = append(paragraph, fmt.Sprintf("The news of their own team was still held for %s, for want of a `ui_ready` that covers them.", words.List(blind)))
	}
	return paragraph
}

// explainPending has one sentence for each reason why notifications are held.
func (h *uiHistory) explainPending(pending []domain.PlayerID, joined *domain.Record, end time.Time) []string {
	var reasons []string
	held := map[string][]domain.PlayerID{}
	for _, id := range pending {
		reason := h.whyHeld(id)
		if held[reason] == nil {
			reasons = append(reasons, reason)
		}
		held[reason] = append(held[reason], id)
	}
	sentences := make([]string, len(reasons))
	for i, reason := range reasons {
		ids := held[reason]
		oldest := h.firstQueued(ids, joined)
		sentences[i] = fmt.Sprintf("The %s of %s had been held for %s%s, since %s, because %s.",
			words.Choose(len(ids), "team", "teams"), words.List(ids), words.Choose(len(ids), "", "up to "),
			words.Duration(end.Sub(oldest.At)), where(oldest), reason)
	}
	return sentences
}

// firstQueued falls back on the viewer's join, for a history that was edited into one where they join twice.
func (h *uiHistory) firstQueued(ids []domain.PlayerID, joined *domain.Record) *domain.Record {
	records := make([]*domain.Record, len(ids))
	for i, id := range ids {
		records[i] = cmp.Or(h.queued[id], joined)
	}
	return slices.MinFunc(records, func(a, b *domain.Record) int { return cmp.Compare(a.Revision, b.Revision) })
}

func (h *uiHistory) whyHeld(id domain.PlayerID) string {
	switch {
	case h.reset[id] != nil:
		return fmt.Sprintf("the `ui_reset` of revision %d named them, and no `ui_ready` had since", h.reset[id].Revision)
	case h.readied != nil:
		covered := story.Covered(h.readied.event.(domain.UIReadied).For)
		return fmt.Sprintf("no `ui_ready` covered them: the last, at revision %d, was for %s", h.readied.record.Revision, covered)
	case h.resetAll != nil:
		return fmt.Sprintf("no `ui_ready` had followed the `ui_reset` of revision %d", h.resetAll.Revision)
	case h.restarted == nil:
		return "their UI had never sent `ui_ready`"
	case h.restarted.Command.Type == "travel":
		return fmt.Sprintf("no `ui_ready` for the new epoch had followed the `travel` of revision %d", h.restarted.Revision)
	}
	return fmt.Sprintf("no `ui_ready` had followed their connecting at revision %d", h.restarted.Revision)
}

func viewersWaitingOn(views *projections.Views, id domain.PlayerID) []domain.PlayerID {
	return slices.DeleteFunc(views.Viewers(), func(viewer domain.PlayerID) bool {
		queue, _ := views.Notifications(viewer, views.Revision()) // A viewer is a member.
		return viewer == id || !slices.Contains(queue.Pending, id)
	})
}
