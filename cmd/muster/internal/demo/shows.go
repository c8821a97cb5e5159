package demo

import (
	"slices"

	"github.com/muster/muster/domain"
)

// show is one kind of sample lobby. Play is one round of it, from an open lobby to an open lobby.
type show struct {
	name   string
	create func(*stage) domain.Create
	play   func(*stage)
}

var shows = []show{
	{"5v5", createArena, playArena},
	{"squads", createSquads, playSquads},
	{"coop", createCoop, playCoop},
	{"stuck", createStuck, playStuck},
}

func createArena(st *stage) domain.Create {
	return domain.Create{
		Preset: "team_deathmatch",
		Teams:  []domain.CreateTeam{{Name: "Attackers"}, {Name: "Defenders"}},
		Settings: map[string]any{
			"max_players": 10, "min_players": 10, "max_team_size": 5, "require_character": true,
			"countdown": st.beats(6), "playlist": []string{"Harbour", "Foundry", "Glacier"},
		},
		Attributes: map[string]string{"mode": "5v5", "region": "eu"},
	}
}

// playArena shows picks, and notifications that wait for each player's UI.
func playArena(st *stage) {
	names := []string{"Ana", "Bo", "Cy", "Dee", "Eli", "Fay", "Gus", "Hana", "Ivo", "Jun"}
	uiReady := func(i int) domain.Command { return domain.UIReady{Player: id(names[i]), Epoch: st.round} }
	for i, name := range names {
		if i < 2 {
			st.do(join(i, name))
		} else {
			st.do(join(i, name), uiReady(i-2))
		}
	}
	st.do(domain.SwitchTeam{Player: "bo", Team: domain.TeamIndex(st.round % 2)}) // Refused: that team is full.
	st.do(domain.SwapPlayers{Player: "ana", With: "bo"}, uiReady(8))
	st.each(names, st.pick)
	st.do(uiReady(9))
	st.each(names, ready)
	st.match(names, 12)
	st.do(domain.EndMatch{}, domain.Travel{})
	st.do(domain.Leave{Player: "ivo"}, domain.Leave{Player: "jun"})
}

func createSquads(st *stage) domain.Create {
	return domain.Create{
		Preset: "squads",
		Settings: map[string]any{
			"max_players": 16, "min_players": 9, "max_teams": 4, "start_when": "manual", "start_after": st.beats(12),
			"countdown": st.beats(10), "playlist": []string{"Island"},
		},
		Attributes: map[string]string{"mode": "squads", "region": "us"},
	}
}

// playSquads shows parties, bots that fill the empty seats, and a start by the timer.
func playSquads(st *stage) {
	parties := [][]string{{"Kai", "Lena", "Milo"}, {"Noor", "Otto"}, {"Pia"}, {"Quinn", "Rui", "Sol"}}
	names := slices.Concat(parties...)
	for _, party := range parties {
		var joins []domain.Join
		for _, name := range party {
			joins = append(joins, domain.Join{Player: id(name), Name: name})
		}
		st.do(domain.JoinParty{Players: joins, Party: party[0] + "'s party"})
		st.each(party, st.pick)
	}
	st.do(domain.AddBot{})
	st.do(domain.AddBot{})
	st.do(domain.FillBots{})
	st.match(names, 20)
	st.dismiss()
	st.do(domain.EndMatch{})
}

// dismiss empties the lobby.
func (st *stage) dismiss() {
	if st.err != nil {
		return
	}
	roster, err := st.Client.Roster(st.ctx, st.lobby)
	st.err = err
	var leaves []domain.Command
	for _, player := range roster.View.Players {
		leaves = append(leaves, domain.Leave{Player: player.ID})
	}
	st.do(leaves...)
}

func createCoop(st *stage) domain.Create {
	return domain.Create{
		Preset: "coop",
		Settings: map[string]any{
			"max_players": 4, "min_players": 3, "unique_characters": "lobby", "allow_unready": true,
			"countdown": st.beats(6), "playlist": []string{"Crypt", "Sewers"},
		},
		Attributes: map[string]string{"mode": "coop", "region": "eu"},
	}
}

// playCoop shows a host, a spectator, a player who drops and comes back, and a countdown that is called off.
func playCoop(st *stage) {
	names := []string{"Tess", "Uma", "Vik"}
	st.each(names, join)
	st.do(domain.Join{Player: "wren", Name: "Wren", Role: domain.RoleSpectator}, domain.UIReady{Player: "wren"})
	if st.round == 0 {
		st.each(names, st.pick)
	}
	st.do(domain.Disconnect{Player: "uma"})
	st.wait(4)
	st.do(domain.Join{Player: "uma"})
	st.each(names, ready)
	st.do(domain.Ready{Player: "vik", Ready: new(false)})
	st.wait(2)
	st.each(names, ready)
	st.match(names, 15)
	st.do(domain.EndMatch{})
}

func createStuck(*stage) domain.Create {
	return domain.Create{
		Settings:   map[string]any{"max_players": 4, "min_players": 4, "ready_reset": "none"},
		Attributes: map[string]string{"mode": "2v2", "region": "us"},
	}
}

// playStuck waits for Zed, who never readies. A visitor who does it for him gets a match.
func playStuck(st *stage) {
	names := []string{"Xia", "Yara", "Abe", "Zed"}
	const patience = 60
	st.each(names, join)
	st.each(names[:3], ready)
	st.wait(patience)
	st.must(domain.Keepalive{})
	if countdown, _ := st.Client.Countdown(st.ctx, st.lobby); countdown.View.Phase == domain.PhaseStarted {
		st.do(domain.EndMatch{})
	}
}
