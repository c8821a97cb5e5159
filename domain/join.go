package domain

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// Join seats a player or admits a spectator. For someone who is already a member it is a reconnect, or nothing.
type Join struct {
	Player     PlayerID     `json:"player"`
	Name       string       `json:"name,omitzero"`
	Role       Role         `json:"role,omitzero"`
	Team       TeamRef      `json:"team,omitzero"`
	Connection ConnectionID `json:"connection,omitzero"`
	// Headless members have no UI, and so no notifications.
	Headless bool `json:"headless,omitzero"`
	// Reserve holds the seat this long for a player who has yet to arrive.
	Reserve  *Duration `json:"reserve,omitzero"`
	Password string    `json:"password,omitzero"`
	// EquippedJSON is a saved loadout: a JSON object, or a JSON string that holds one.
	EquippedJSON json.RawMessage   `json:"equipped_json,omitzero"`
	Attributes   map[string]string `json:"attributes,omitzero"`
}

func (c Join) check() error { return c.checkAt("") }

func (c Join) checkAt(path string) error {
	return firstError(
		checkReserve(path+"reserve", c.Reserve),
		checkLoadout(path+"equipped_json", c.EquippedJSON),
		checkMap(path+"attributes", c.Attributes),
	)
}

func checkJoins(joins []Join) error {
	for i, join := range joins {
		if err := join.checkAt(fmt.Sprintf("players[%d].", i)); err != nil {
			return err
		}
	}
	return nil
}

func checkReserve(path string, reserve *Duration) error {
	if reserve != nil && *reserve <= 0 {
		return badField(path, "must be above 0")
	}
	return nil
}

func (c Join) right() right {
	if !c.Team.IsZero() || c.Reserve != nil || hasServerKey(c.Attributes) {
		return byServer
	}
	return bySelf
}

func (c Join) withoutDefaults() Command {
	if c.Role == RolePlayer {
		c.Role = ""
	}
	return c
}

func (c Join) decide(d *decision) error {
	if c.Role == RoleSpectator {
		c.Reserve = nil
	}
	if m := d.find(c.Player); m != nil {
		return d.rejoin(m, c)
	}
	if err := d.admit(c); err != nil {
		return err
	}
	if c.Role == RoleSpectator {
		if err := d.needSpectatorRoom(); err != nil {
			return err
		}
		d.emit(c.event(d.at, RoleSpectator))
		return nil
	}
	if err := d.needSeats(1, c.Reserve != nil); err != nil {
		return err
	}
	target, err := d.placeOn(c.Team, c.Player)
	if err != nil {
		return err
	}
	d.bootstrap(d.seat(c.event(d.at, RolePlayer), target), c.EquippedJSON)
	return nil
}

func (c Join) event(now time.Time, role Role) PlayerJoined {
	joined := PlayerJoined{
		Player: c.Player, Name: cleanName(c.Name, string(c.Player)), Role: role, Connected: c.Reserve == nil,
		Connection: c.Connection, Headless: c.Headless, Attributes: c.Attributes,
	}
	if c.Reserve != nil {
		joined.Reserved, joined.HeldUntil = true, c.Reserve.after(now)
	}
	return joined
}

// admit makes the checks that every newcomer faces.
func (d *decision) admit(c Join) error {
	switch {
	case slices.Contains(d.banned, c.Player):
		return refuse(CodeBanned, "%s is banned from this lobby", c.Player)
	case d.password != nil && c.Reserve == nil && !slices.Contains(d.record.Inputs.PasswordRight, c.Player):
		return refuse(CodeWrongPassword, "the password is wrong")
	case d.locked:
		return d.refuseFor(CodeLockedForShutdown)
	}
	return nil
}

func (d *decision) needSpectatorRoom() error {
	if len(d.spectators) >= d.settings.MaxSpectators {
		return refuse(CodeLobbyFull, "the lobby has all of its %d spectators", d.settings.MaxSpectators)
	}
	return nil
}

// seat emits a player's join, with a team made and a bot sent away as the placement needs.
func (d *decision) seat(joined PlayerJoined, target placement) *member {
	t := d.teamOf(target)
	if len(d.players) >= d.settings.MaxPlayers || t != nil && !d.hasRoom(t, 1) {
		d.replaceBot(t)
	}
	d.emit(joined)
	m := d.players[len(d.players)-1]
	d.noteMembership(m)
	if t != nil {
		d.move(m, t.index)
	} else if d.settings.AutoAssign {
		d.emit(TeamsFull{Player: m.id})
	}
	return m
}

// PlayerJoined says that the lobby has a new member, who has no team yet. One who is Reserved has not arrived,
// and their seat is held until HeldUntil.
type PlayerJoined struct {
	Player     PlayerID          `json:"player"`
	Name       string            `json:"name"`
	Role       Role              `json:"role"`
	Bot        bool              `json:"bot"`
	Connected  bool              `json:"connected"`
	Connection ConnectionID      `json:"connection,omitzero"`
	Headless   bool              `json:"headless,omitzero"`
	Reserved   bool              `json:"reserved,omitzero"`
	HeldUntil  time.Time         `json:"held_until,omitzero"`
	Party      string            `json:"party,omitzero"`
	Attributes map[string]string `json:"attributes,omitzero"`
}

func (e PlayerJoined) apply(l *Lobby) {
	if l.find(e.Player) != nil {
		return
	}
	l.arrivals++
	m := &member{
		id: e.Player, name: e.Name, role: e.Role, bot: e.Bot, connected: e.Connected, connection: e.Connection,
		headless: e.Headless, reserved: e.Reserved, party: e.Party, attributes: e.Attributes, joined: l.arrivals, team: NoTeam,
	}
	if !e.HeldUntil.IsZero() {
		m.hold(l.at, e.HeldUntil)
	}
	m.measure()
	if e.Role == RoleSpectator {
		l.spectators = append(l.spectators, m)
		return
	}
	l.players = append(l.players, m)
	l.forget(func(known memory) bool { return known.player == m.id && !m.bot })
}
