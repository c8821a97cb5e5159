package demo

import (
	"context"
	"strings"
	"time"

	"github.com/muster/muster/domain"
)

// stage is one lobby as a show plays it. After an error each of its methods does nothing.
type stage struct {
	Config
	ctx   context.Context
	lobby domain.LobbyID
	round int
	err   error
}

func (st *stage) beats(n int) domain.Duration { return domain.Duration(time.Duration(n) * st.Beat) }

func (st *stage) wait(beats int) {
	if st.err != nil {
		return
	}
	select {
	case <-st.ctx.Done():
		st.err = st.ctx.Err()
	case <-time.After(time.Duration(st.beats(beats))):
	}
}

// must sends a command that the show cannot go on without.
func (st *stage) must(command domain.Command) {
	if st.err == nil {
		_, st.err = st.Client.Send(st.ctx, st.lobby, command)
	}
}

// do sends commands and waits a beat. It goes on after a refusal by the rules, since anyone may join in and meddle.
func (st *stage) do(commands ...domain.Command) {
	for _, command := range commands {
		if st.err != nil {
			return
		}
		if reply, err := st.Client.Send(st.ctx, st.lobby, command); reply.Revision == 0 {
			st.err = err
		}
	}
	st.wait(1)
}

// each has one player after another do something.
func (st *stage) each(names []string, command func(i int, name string) domain.Command) {
	for i, name := range names {
		st.do(command(i, name))
	}
}

// match waits for the lobby's match and plays it. The caller ends it.
func (st *stage) match(names []string, beats int) {
	for st.err == nil && !st.started() {
		st.wait(1)
	}
	spawns := make([]domain.Command, len(names))
	for i, name := range names {
		spawns[i] = domain.Spawn{Player: id(name)}
	}
	st.do(spawns...)
	st.wait(beats)
}

// started reports whether the match has begun. It starts a lobby that a visitor is holding up.
func (st *stage) started() bool {
	countdown, err := st.Client.Countdown(st.ctx, st.lobby)
	switch phase := countdown.View.Phase; {
	case err != nil:
		st.err = err
	case phase == domain.PhaseClosed, phase == domain.PhaseOpen && countdown.View.StartsAt == nil:
		st.must(domain.Start{})
	}
	return countdown.View.Phase == domain.PhaseStarted
}

func id(name string) domain.PlayerID { return domain.PlayerID(strings.ToLower(name)) }

func join(_ int, name string) domain.Command { return domain.Join{Player: id(name), Name: name} }

func ready(_ int, name string) domain.Command { return domain.Ready{Player: id(name)} }

// pick goes round the catalog, starting elsewhere each round.
func (st *stage) pick(i int, name string) domain.Command {
	loadouts := []domain.PickCharacter{
		{Character: "warden", Items: []string{"tower_shield"}},
		{Character: "viper", Items: []string{"gold_camo"}},
		{Character: "mortar", Items: []string{"snow_camo"}},
		{Character: "medic"},
	}
	pick := loadouts[(i+st.round)%len(loadouts)]
	pick.Player = id(name)
	return pick
}
