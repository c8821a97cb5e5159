package domain

import "slices"

// SwitchTeam is a player's own choice of team, held to the switching and balance settings.
type SwitchTeam struct {
	Player PlayerID `json:"player"`
	Team   TeamRef  `json:"team"`
}

func (c SwitchTeam) decide(d *decision) error {
	m, err := d.player(c.Player)
	err = firstError(err, d.needNoCountdown())
	if err != nil {
		return err
	}
	switch mode := d.settings.Switching; {
	case m.team == NoTeam:
	case mode == "never":
		return refuse(CodeSwitchingDisabled, "players cannot switch teams in this lobby")
	case mode == "lobby" && d.phase == PhaseStarted:
		return refuse(CodeSwitchingDisabled, "players cannot switch teams during the match")
	}
	return d.enter(m, c.Team, d.settings.Balance && d.settings.BalanceSwitches)
}

// AssignTeam moves a player, whatever the switching and balance settings say.
type AssignTeam struct {
	Player PlayerID `json:"player"`
	Team   TeamRef  `json:"team"`
}

func (c AssignTeam) decide(d *decision) error {
	m, err := d.player(c.Player)
	err = firstError(err, d.needNoCountdown())
	if err != nil {
		return err
	}
	return d.enter(m, c.Team, false)
}

func (d *decision) enter(m *member, ref TeamRef, keepBalance bool) error {
	t, err := d.team(ref)
	switch {
	case err != nil:
		return err
	case t.index == m.team:
	case d.hasRoom(t, 1) && keepBalance && d.wouldUnbalance(m, t):
		return refuse(CodeWouldUnbalance, "moving to %s would leave the teams uneven", t.name)
	case d.hasRoom(t, 1):
		d.move(m, t.index)
	case m.bot || t.bots == 0:
		return d.refuseTeamFull(t)
	case m.team == NoTeam:
		d.replaceBot(t)
		d.move(m, t.index)
	default:
		d.exchange(m, d.newestBot(t))
	}
	return nil
}

// wouldUnbalance compares the teams as they would be after the move.
func (d *decision) wouldUnbalance(m *member, to *team) bool {
	chosen := to.size + 1
	smallest := chosen
	for _, t := range d.teams {
		size := t.size
		if t.index == m.team {
			size--
			if size >= chosen {
				return false
			}
		}
		if t != to {
			smallest = min(smallest, size)
		}
	}
	return chosen-smallest > d.settings.MaxImbalance
}

func (d *decision) exchange(a, b *member) {
	if from, to := a.team, b.team; from != to {
		d.move(a, to)
		d.move(b, from)
	}
}

// SwapPlayers exchanges two players' teams.
type SwapPlayers struct {
	Player PlayerID `json:"player"`
	With   PlayerID `json:"with"`
}

func (c SwapPlayers) decide(d *decision) error {
	_, firstAbsent := d.member(c.Player)
	_, secondAbsent := d.member(c.With)
	first, firstUnseated := d.player(c.Player)
	second, secondUnseated := d.player(c.With)
	if err := firstError(firstAbsent, secondAbsent, firstUnseated, secondUnseated, d.needNoCountdown()); err != nil {
		return err
	}
	d.exchange(first, second)
	return nil
}

// SwapTeams makes two teams change sides whole, with their picks and remembered players.
type SwapTeams struct {
	Teams []TeamRef `json:"teams"`
}

func (c SwapTeams) check() error {
	if len(c.Teams) != 2 {
		return badField("teams", "must name two teams")
	}
	return nil
}

func (c SwapTeams) decide(d *decision) error {
	if err := firstError(c.check(), d.needNoCountdown()); err != nil {
		return err
	}
	a, firstUnknown := d.team(c.Teams[0])
	b, secondUnknown := d.team(c.Teams[1])
	if err := firstError(firstUnknown, secondUnknown); err != nil {
		return err
	}
	if a == b || a.size+b.size == 0 && !d.isRemembered(a) && !d.isRemembered(b) {
		return nil
	}
	ofA, ofB := d.membersOf(a), d.membersOf(b)
	for _, m := range ofA {
		d.move(m, b.index)
	}
	for _, m := range ofB {
		d.move(m, a.index)
	}
	d.emit(TeamsSwapped{Teams: [2]int{a.index, b.index}})
	return nil
}

// TeamsSwapped says that absent players who were remembered on one of two teams now are on the other.
// Each present player has a [TeamChanged].
type TeamsSwapped struct {
	Teams [2]int `json:"teams"`
}

func (e TeamsSwapped) apply(l *Lobby) {
	for known := range l.memories {
		if i := slices.Index(e.Teams[:], known.team); i >= 0 {
			known.team = e.Teams[1-i]
		}
	}
}

// Rebalance moves the newest members of the largest team to the smallest, until they are within max_imbalance.
type Rebalance struct{}

func (Rebalance) decide(d *decision) error {
	if err := d.needNoCountdown(); err != nil {
		return err
	}
	for range d.players { // Nobody moves twice.
		if len(d.teams) == 0 {
			break
		}
		from, to := d.largestTeam(), d.smallestTeam()
		if from == to || from.size-to.size <= d.settings.MaxImbalance {
			break
		}
		d.move(d.firstToMove(from), to.index)
	}
	return nil
}

// firstToMove is the team's newest bot, else its newest human with no party mate on it, else its newest human.
func (d *decision) firstToMove(t *team) *member {
	if t.bots > 0 {
		return d.newestBot(t)
	}
	members := d.membersOf(t)
	parties := map[string]int{}
	for _, m := range members {
		parties[m.party]++
	}
	for _, m := range slices.Backward(members) {
		if m.party == "" || parties[m.party] == 1 {
			return m
		}
	}
	return members[len(members)-1]
}
