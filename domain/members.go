package domain

import (
	"errors"
	"slices"
	"time"

	"github.com/muster/muster/internal/strictjson"
)

// Role says whether a member holds a seat.
type Role string

// The roles.
const (
	RolePlayer    Role = "player"
	RoleSpectator Role = "spectator"
)

// UnmarshalJSON takes one of the roles.
func (r *Role) UnmarshalJSON(data []byte) error {
	switch text, _ := strictjson.Text(data); Role(text) {
	case RolePlayer:
		*r = RolePlayer
	case RoleSpectator:
		*r = RoleSpectator
	default:
		return errors.New(`must be "player" or "spectator"`)
	}
	return nil
}

type member struct {
	id         PlayerID
	name       string
	role       Role
	connection ConnectionID
	party      string
	attributes map[string]string // replaced, never changed
	pick       *pick             // likewise
	joined     int               // orders joins, among players and spectators alike
	team       int
	arrival    int // orders arrivals on a team
	heldUntil  time.Time
	grace      Duration
	size       int // the most that the member's own text adds to the roster
	idSize     int // the most that their id adds to an event

	bot, connected, reserved, headless, ready, spawned bool
}

func (m *member) isHumanPlayer() bool { return m.role == RolePlayer && !m.bot }

func (m *member) isConnectedHuman() bool { return m.isHumanPlayer() && m.connected }

func (m *member) needConnected() error {
	if !m.connected {
		return refuse(CodeNotConnected, "%s is not connected", m.name)
	}
	return nil
}

func (l *Lobby) find(id PlayerID) *member {
	for _, members := range [][]*member{l.players, l.spectators} {
		for _, m := range members {
			if m.id == id {
				return m
			}
		}
	}
	return nil
}

// update changes the member that an event names, if they are here.
func (l *Lobby) update(id PlayerID, change func(*member)) {
	if m := l.find(id); m != nil {
		change(m)
	}
}

func (l *Lobby) count(matches func(*member) bool) int {
	n := 0
	for _, m := range l.players {
		if matches(m) {
			n++
		}
	}
	return n
}

// Leave removes a member, human or bot. With a Connection other than the member's it does nothing.
type Leave struct {
	Player     PlayerID     `json:"player"`
	Connection ConnectionID `json:"connection,omitzero"`
}

func (c Leave) decide(d *decision) error {
	m, err := d.member(c.Player)
	if err == nil && !m.isStale(c.Connection) {
		d.remove(m, leftByCommand)
	}
	return err
}

func (m *member) isStale(given ConnectionID) bool { return given != "" && given != m.connection }

const (
	leftByCommand = "left"
	leftKicked    = "kicked"
	leftTimeout   = "timeout"
	leftReplaced  = "replaced"
)

// remove emits a member's leave and all that follows from it.
func (d *decision) remove(m *member, reason string) {
	wasHost := d.host == m.id
	d.emit(PlayerLeft{Player: m.id, Reason: reason, Role: m.role, Bot: m.bot, Team: m.team})
	d.noteMembership(m)
	if !m.isHumanPlayer() {
		return
	}
	d.cancelForLoss("player_left")
	switch {
	case wasHost && d.settings.Host == "fixed":
		d.closing = closedHostLeft
	case d.closing == "" && d.settings.CloseWhenEmpty && d.count((*member).isHumanPlayer) == 0:
		d.closing = closedEmpty
	}
}

// PlayerLeft says that a member is gone. Reason is left, kicked, timeout or replaced. A host who leaves is host no more.
type PlayerLeft struct {
	Player PlayerID `json:"player"`
	Reason string   `json:"reason"`
	Role   Role     `json:"role"`
	Bot    bool     `json:"bot"`
	Team   int      `json:"team"`
}

func (e PlayerLeft) apply(l *Lobby) {
	m := l.find(e.Player)
	if m == nil {
		return
	}
	if m.team != NoTeam && !m.bot && e.Reason != leftKicked {
		l.rememberTeam(m.id, m.team)
	}
	l.setTeam(m, NoTeam)
	isLeaver := func(other *member) bool { return other == m }
	l.players, l.spectators = slices.DeleteFunc(l.players, isLeaver), slices.DeleteFunc(l.spectators, isLeaver)
	if l.host == m.id {
		l.host = ""
	}
}

// SetRole turns a player into a spectator or back. It is checked and reported as a leave and a join.
type SetRole struct {
	Player PlayerID `json:"player"`
	Role   Role     `json:"role"`
}

func (c SetRole) decide(d *decision) error {
	m, err := d.member(c.Player)
	err = firstError(err, d.needOpen())
	if err != nil {
		return err
	}
	switch {
	case m.role == c.Role:
		return nil
	case m.bot:
		return refuse(CodeNotEligible, "%s is a bot, and cannot be a spectator", m.name)
	case c.Role == RoleSpectator:
		err = d.needSpectatorRoom()
	default:
		err = d.needSeats(1, false)
	}
	if err != nil {
		return err
	}
	joined := PlayerJoined{
		Player: m.id, Name: m.name, Role: c.Role, Connected: m.connected, Connection: m.connection,
		Headless: m.headless, Reserved: m.reserved, HeldUntil: m.heldUntil, Attributes: m.attributes,
	}
	d.remove(m, leftByCommand)
	if c.Role == RoleSpectator {
		d.emit(joined)
	} else {
		d.seat(joined, d.placeJoiners(m.id))
	}
	return nil
}
