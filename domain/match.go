package domain

import "time"

func (d *decision) startMatch() {
	lineup := make([]MatchPlayer, len(d.players))
	for i, m := range d.players {
		lineup[i] = MatchPlayer{Player: m.id, Bot: m.bot, Team: m.team}
		if p := m.pick; p != nil {
			lineup[i].Character, lineup[i].Items, lineup[i].Cosmetics = new(p.Character), p.Items, p.Cosmetics
		}
	}
	d.emit(MatchStarted{Round: d.round, Map: d.mapName, Players: lineup})
}

// MatchStarted carries the final teams and picks, in join order.
type MatchStarted struct {
	Round   int           `json:"round"`
	Map     *string       `json:"map"`
	Players []MatchPlayer `json:"players"`
}

// MatchPlayer is one player as a match starts.
type MatchPlayer struct {
	Player    PlayerID          `json:"player"`
	Bot       bool              `json:"bot"`
	Team      int               `json:"team"`
	Character *string           `json:"character"`
	Items     []string          `json:"items"`
	Cosmetics map[string]string `json:"cosmetics"`
}

func (MatchStarted) apply(l *Lobby) { l.phase, l.deadline = PhaseStarted, time.Time{} }

func (d *decision) needStarted() error {
	if d.phase != PhaseStarted {
		return refuse(CodeNotStarted, "the match has not started")
	}
	return nil
}

// Spawn records that a player has entered the match, once a round.
type Spawn struct {
	Player PlayerID `json:"player"`
}

func (c Spawn) decide(d *decision) error {
	m, err := d.player(c.Player)
	if err != nil {
		return err
	}
	if err := firstError(d.needStarted(), m.needConnected()); err != nil {
		return err
	}
	if !m.spawned {
		d.emit(PlayerSpawned(c))
	}
	return nil
}

// PlayerSpawned says that a player has entered the match.
type PlayerSpawned struct {
	Player PlayerID `json:"player"`
}

func (e PlayerSpawned) apply(l *Lobby) { l.update(e.Player, func(m *member) { m.spawned = true }) }

// EndMatch opens the lobby again, for the next round and map or, with Abort, the same ones.
type EndMatch struct {
	Abort bool `json:"abort,omitzero"`
}

func (c EndMatch) decide(d *decision) error {
	if err := d.needStarted(); err != nil {
		return err
	}
	ended := MatchEnded{Round: d.round, Map: d.mapName, Aborted: c.Abort, NextRound: d.round, NextMap: d.mapName}
	if !c.Abort {
		ended.NextRound++
		if maps := d.settings.Playlist; len(maps) > 0 {
			ended.NextMap = &maps[max(d.round, 0)%len(maps)]
		}
	}
	for _, m := range d.players {
		if !m.connected && d.gracesPaused() {
			ended.Held = append(ended.Held, Hold{Player: m.id, Until: m.grace.after(d.at)})
		}
	}
	d.emit(ended)
	return nil
}

// MatchEnded gives the round and map that were played and those that come next. Held lists the dropped
// players whose graces start afresh.
type MatchEnded struct {
	Round     int     `json:"round"`
	Map       *string `json:"map"`
	Aborted   bool    `json:"aborted"`
	NextRound int     `json:"next_round"`
	NextMap   *string `json:"next_map"`
	Held      []Hold  `json:"held,omitzero"`
}

// Hold says until when a dropped player's seat is kept.
type Hold struct {
	Player PlayerID  `json:"player"`
	Until  time.Time `json:"until"`
}

func (e MatchEnded) apply(l *Lobby) {
	l.phase, l.round, l.mapName = PhaseOpen, e.NextRound, e.NextMap
	for _, m := range l.players {
		m.spawned = false
	}
	for _, held := range e.Held {
		l.update(held.Player, func(m *member) { m.hold(l.at, held.Until) })
	}
}

// Travel moves the lobby to a new world, on Map or the present one. Teams and picks stay, and notifications do not.
type Travel struct {
	Map string `json:"map,omitzero"`
}

func (c Travel) decide(d *decision) error {
	travelled := Travelled{Epoch: d.epoch + 1, Map: d.mapName}
	if c.Map != "" {
		travelled.Map = &c.Map
	}
	d.emit(travelled)
	return nil
}

// Travelled begins an epoch.
type Travelled struct {
	Epoch int     `json:"epoch"`
	Map   *string `json:"map"`
}

func (e Travelled) apply(l *Lobby) { l.epoch, l.mapName = e.Epoch, e.Map }
