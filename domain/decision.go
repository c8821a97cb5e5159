package domain

import (
	"time"
)

// decision is one record in the making. Each event takes effect as it is emitted.
type decision struct {
	*Lobby
	env    Env
	record *Record

	// What the command leaves for reconcile to do.
	unready   string // why everyone is to be un-readied
	closing   string // why the lobby is to close
	restarted bool   // whether the start timer is to run afresh
}

func (l *Lobby) newDecision(at time.Time, env Env) *decision {
	record := &Record{
		V: FormatVersion, Rules: RulesVersion, Lobby: l.id, Revision: l.revision + 1, At: latest(at, l.at), Events: Events{},
	}
	if l.phase != "" && env.Resumed.After(l.idleSince) {
		record.Inputs.ResumedAt = env.Resumed
	}
	return &decision{Lobby: l, env: env, record: record}
}

func (d *decision) emit(e Event) {
	d.record.Events = append(d.record.Events, e)
	e.apply(d.Lobby)
}

func (d *decision) run(req Request, kind *commandKind) error {
	if err := d.checkRevision(req.ExpectRevision); err != nil {
		return err
	}
	if err := d.checkRight(req, kind); err != nil {
		return err
	}
	if err := req.Command.decide(d); err != nil {
		return err
	}
	d.reconcile()
	return nil
}

func (d *decision) checkRevision(expected *Revision) error {
	switch reached := d.revision - 1; {
	case expected == nil:
	case *expected > reached:
		return refuse(CodeRevisionConflict, "the lobby is at revision %d and has not reached %d", reached, *expected)
	case *expected < d.changed:
		return refuse(CodeRevisionConflict, "the lobby changed at revision %d, after the expected %d", d.changed, *expected)
	}
	return nil
}

func (d *decision) checkRight(req Request, kind *commandKind) error {
	if req.By == "" {
		return nil
	}
	needed := kind.right
	if c, ok := req.Command.(guarded); ok {
		needed = c.right()
	}
	switch {
	case needed == byServer:
		return refuse(CodeNotAllowed, "only the game server may send this %s", kind.name)
	case needed == bySelf && req.By != d.record.Command.Player:
		return refuse(CodeNotAllowed, "%s may not send %s for another player", req.By, kind.name)
	case needed == byHost && req.By != d.host:
		return refuse(CodeNotAllowed, "only the host may send this %s", kind.name)
	}
	return nil
}

// member returns the named member, or not_a_member.
func (d *decision) member(id PlayerID) (*member, error) {
	m := d.find(id)
	if m == nil {
		return nil, refuse(CodeNotAMember, "%s is not in this lobby", id)
	}
	return m, nil
}

// player returns the named player, or not_a_member or not_a_player.
func (d *decision) player(id PlayerID) (*member, error) {
	m, err := d.member(id)
	if err == nil && m.role == RoleSpectator {
		return nil, refuse(CodeNotAPlayer, "%s is a spectator", m.name)
	}
	return m, err
}

// reconcile does what follows from a record's events, whichever command or timer caused them: it places players, chooses
// a host, starts the lobby, and so on. A record without events needs none of that.
func (d *decision) reconcile() {
	if len(d.record.Events) == 0 || d.phase == PhaseClosed {
		return
	}
	if d.closing != "" {
		d.emit(LobbyClosed{Reason: d.closing})
		return
	}
	d.placeTeamless()
	d.dropDuplicatePicks()
	if d.unready != "" {
		d.clearReady(d.unready)
	}
	d.chooseHost()
	if d.phase == PhaseOpen && !d.standing().IsWaiting() {
		d.startCountdown()
	}
	d.setStartTimer()
}
