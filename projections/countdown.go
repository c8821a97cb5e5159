package projections

import (
	"slices"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/internal/standing"
)

// Countdown is the countdown view: how near the lobby is to its match.
type Countdown struct {
	// AsOf is the time that SpawnDelay was worked out for.
	AsOf  time.Time    `json:"as_of"`
	Phase domain.Phase `json:"phase"`
	// SpawnDelay is the whole seconds left, rounded up; 0 once started; otherwise -1.
	SpawnDelay              int               `json:"spawn_delay"`
	Active                  bool              `json:"active"`
	Deadline                *time.Time        `json:"deadline"`
	StartsAt                *time.Time        `json:"starts_at"`
	AllowingCharacterSelect bool              `json:"allowing_character_select"`
	CanSpawn                bool              `json:"can_spawn"`
	MatchStarting           bool              `json:"match_starting"`
	LockedForShutdown       bool              `json:"locked_for_shutdown"`
	Ready                   []domain.PlayerID `json:"ready"`
	// WaitingFor says why an open lobby has not started.
	WaitingFor []Wait  `json:"waiting_for"`
	Round      int     `json:"round"`
	Map        *string `json:"map"`
}

// Wait is one reason why a lobby has not started: shutdown_lock, min_players, manual_start or free_seats; or with
// a Player, not_arrived, disconnected, no_team, no_character, unverified or not_ready.
type Wait struct {
	Reason string          `json:"reason"`
	Player domain.PlayerID `json:"player,omitzero"`
}

type countdownFold struct {
	phase    domain.Phase
	deadline *time.Time
	startsAt *time.Time
	round    int
	mapName  *string
	starting bool
	locked   bool
}

// apply takes the roster with the event already folded in.
func (f *countdownFold) apply(e domain.Event, roster *rosterFold) bool {
	switch e := e.(type) {
	case domain.LobbyCreated:
		*f = countdownFold{phase: domain.PhaseOpen, round: 1, mapName: e.Map}
	case domain.CountdownStarted:
		f.phase, f.deadline, f.starting = domain.PhaseCountdown, new(e.Deadline), true
	case domain.CountdownCancelled:
		f.phase, f.deadline, f.starting = domain.PhaseOpen, nil, false
	case domain.MatchStarted:
		f.phase, f.deadline = domain.PhaseStarted, nil
	case domain.MatchEnded:
		f.phase, f.starting, f.round, f.mapName = domain.PhaseOpen, false, e.NextRound, e.NextMap
	case domain.LobbyClosed:
		f.phase, f.deadline, f.startsAt, f.starting = domain.PhaseClosed, nil, nil, false
	case domain.PlayerSpawned:
		f.starting = false
	case domain.PlayerLeft, domain.PlayerDisconnected:
		f.starting = f.starting && slices.ContainsFunc(roster.players, (*seat).isConnectedHuman)
	case domain.StartTimerChanged:
		f.startsAt = e.StartsAt
	case domain.Travelled:
		f.mapName = e.Map
	case domain.LockedForShutdown:
		f.locked = true
	default:
		return false
	}
	return true
}

// Phase returns the lobby's phase, or "" before its first record.
func (v *Views) Phase() domain.Phase { return v.countdown.phase }

// Deadline returns when the running countdown ends, if one is running.
func (v *Views) Deadline() (time.Time, bool) {
	if v.countdown.deadline == nil {
		return time.Time{}, false
	}
	return *v.countdown.deadline, true
}

// Countdown returns the countdown view at the time asOf, or at the last record's if that is later.
func (v *Views) Countdown(asOf time.Time) Countdown {
	f := &v.countdown
	asOf = asOf.UTC().Truncate(time.Millisecond)
	if asOf.Before(v.at) {
		asOf = v.at
	}
	view := Countdown{
		AsOf: asOf, Phase: f.phase, SpawnDelay: -1, Deadline: f.deadline, StartsAt: f.startsAt,
		AllowingCharacterSelect: f.phase == domain.PhaseOpen && !f.locked, CanSpawn: f.phase == domain.PhaseStarted,
		MatchStarting: f.starting, LockedForShutdown: f.locked, Round: f.round, Map: f.mapName,
		Ready: []domain.PlayerID{}, WaitingFor: []Wait{},
	}
	switch f.phase {
	case domain.PhaseOpen:
		view.WaitingFor = v.waitingFor()
	case domain.PhaseCountdown:
		view.SpawnDelay = int(max(0, (f.deadline.Sub(asOf)+time.Second-1)/time.Second))
	case domain.PhaseStarted:
		view.SpawnDelay = 0
	}
	view.Active = view.SpawnDelay >= 0
	for _, s := range v.roster.players {
		if s.ready && !s.bot {
			view.Ready = append(view.Ready, s.id)
		}
	}
	return view
}

func (v *Views) waitingFor() []Wait {
	waits := make([]Wait, 0, len(v.roster.players)+1)
	for reason, i := range v.standing().Waits {
		wait := Wait{Reason: reason}
		if i != standing.NoPlayer {
			wait.Player = v.roster.players[i].id
		}
		waits = append(waits, wait)
	}
	return waits
}
