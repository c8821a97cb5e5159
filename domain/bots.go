package domain

import (
	"strconv"
)

// AddBot seats a bot. Its id defaults to the lowest free bot-N, and its team is found as for a joiner.
type AddBot struct {
	Player PlayerID `json:"player,omitzero"`
	Name   string   `json:"name,omitzero"`
	Team   TeamRef  `json:"team,omitzero"`
}

func (c AddBot) decide(d *decision) error {
	switch err := d.needNoCountdown(); {
	case err != nil:
		return err
	case d.find(c.Player) != nil:
		return refuse(CodePlayerExists, "%s is already in this lobby", c.Player)
	case len(d.players) >= d.settings.MaxPlayers:
		return d.refuseFor(CodeLobbyFull)
	}
	target, err := d.placeBot(c.Team)
	if err != nil {
		return err
	}
	if c.Player == "" {
		c.Player, _ = d.freeBotID(1)
	}
	d.seat(PlayerJoined{
		Player: c.Player, Name: cleanName(c.Name, string(c.Player)), Role: RolePlayer, Bot: true, Connected: true,
	}, target)
	return nil
}

func (d *decision) placeBot(ref TeamRef) (placement, error) {
	if ref.IsZero() {
		target := d.placeInRoom(1)
		if target == (placement{}) {
			return target, refuse(CodeTeamFull, "every team is full")
		}
		return target, nil
	}
	t, err := d.team(ref)
	if err == nil && !d.hasRoom(t, 1) {
		err = d.refuseTeamFull(t)
	}
	return placement{team: t}, err
}

// freeBotID returns the first free bot-N from the given N, and that N.
func (d *decision) freeBotID(n int) (PlayerID, int) {
	for ; ; n++ {
		if id := PlayerID("bot-" + strconv.Itoa(n)); d.find(id) == nil {
			return id, n
		}
	}
}

// FillBots adds bots until no more fit.
type FillBots struct{}

func (FillBots) decide(d *decision) error {
	id, n := d.freeBotID(1)
	for len(d.players) < maxPlayers && (AddBot{Player: id}).decide(d) == nil {
		id, n = d.freeBotID(n + 1)
	}
	return d.needNoCountdown()
}

// newestBot returns the last bot to arrive on t or, if t is nil or has none, the last to join the lobby.
func (d *decision) newestBot(t *team) *member {
	var ofTeam, ofLobby *member
	for _, m := range d.players {
		if !m.bot {
			continue
		}
		ofLobby = m
		if t != nil && m.team == t.index && (ofTeam == nil || m.arrival > ofTeam.arrival) {
			ofTeam = m
		}
	}
	if ofTeam != nil {
		return ofTeam
	}
	return ofLobby
}

// replaceBot makes way for a human who is bound for t.
func (d *decision) replaceBot(t *team) {
	if bot := d.newestBot(t); bot != nil {
		d.remove(bot, leftReplaced)
	}
}
