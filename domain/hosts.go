package domain

import "slices"

// TransferHost makes a connected human player the host.
type TransferHost struct {
	Player PlayerID `json:"player"`
}

func (c TransferHost) decide(d *decision) error {
	m, err := d.member(c.Player)
	switch {
	case err != nil:
		return err
	case d.settings.Host == "none":
		return refuse(CodeNotEligible, "this lobby has no host")
	case !m.isConnectedHuman():
		return refuse(CodeNotEligible, "%s is not a connected human player", m.name)
	case d.host != m.id:
		d.emit(HostChanged{Player: m.id})
	}
	return nil
}

func (d *decision) chooseHost() {
	if d.settings.Host == "none" {
		return
	}
	if host := d.find(d.host); host != nil && (host.connected || d.settings.Host == "fixed") {
		return
	}
	if i := slices.IndexFunc(d.players, (*member).isConnectedHuman); i >= 0 {
		d.emit(HostChanged{Player: d.players[i].id})
	}
}

// HostChanged names the new host.
type HostChanged struct {
	Player PlayerID `json:"player"`
}

func (e HostChanged) apply(l *Lobby) { l.host = e.Player }

// Kick removes a member, and with Ban keeps them out.
type Kick struct {
	Player PlayerID `json:"player"`
	Ban    bool     `json:"ban,omitzero"`
}

func (c Kick) decide(d *decision) error {
	m, err := d.member(c.Player)
	if err != nil {
		return err
	}
	d.remove(m, leftKicked)
	if c.Ban && !slices.Contains(d.banned, m.id) {
		d.emit(PlayerBanned{Player: m.id})
	}
	return nil
}

// PlayerBanned says that a player may not join.
type PlayerBanned struct {
	Player PlayerID `json:"player"`
}

func (e PlayerBanned) apply(l *Lobby) { l.banned = append(l.banned, e.Player) }

// Unban lifts a ban. It takes any id.
type Unban struct {
	Player PlayerID `json:"player"`
}

func (c Unban) decide(d *decision) error {
	if slices.Contains(d.banned, c.Player) {
		d.emit(PlayerUnbanned(c))
	}
	return nil
}

// PlayerUnbanned says that a player may join again.
type PlayerUnbanned struct {
	Player PlayerID `json:"player"`
}

func (e PlayerUnbanned) apply(l *Lobby) {
	l.banned = slices.DeleteFunc(l.banned, func(id PlayerID) bool { return id == e.Player })
}
