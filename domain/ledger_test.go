package domain_test

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/muster/muster/domain"
	"github.com/muster/muster/domain/catalog"
	"github.com/muster/muster/projections"
)

// ledger checks the invariants that span records. It goes by the events alone, as a game that follows them would.
type ledger struct {
	starting      bool // whether a start has begun and not ended
	attempt, turn int
	server        string
	ready         map[domain.PlayerID]bool
	quietUntil    time.Time // the end of the intermission
	blocked       bool      // whether a start has failed with nobody at fault, and no command has been accepted since
	banned        []string
	leads         map[domain.PlayerID]int // of each leaver's team over the smallest, just before the leave

	// As they were before the record.
	roster projections.Roster
	lobby  projections.Lobby
	stage  domain.Stage
	onMap  *string
}

// follow names what the record breaks, or returns "". The views have the record folded in.
func (l *ledger) follow(r *domain.Record, v *projections.Views, characters *catalog.Catalog) (broken string) {
	if l.ready == nil {
		l.ready, l.leads = map[domain.PlayerID]bool{}, map[domain.PlayerID]int{}
	}
	if r.Error == nil && r.Command.Type != domain.TickType {
		l.blocked = false
	}
	for _, e := range r.Events {
		broken = cmp.Or(broken, l.followStart(r, e, v.Staged()), l.followServer(e), l.followPicks(e, v.Lobby().Settings, characters))
		l.followReady(e)
	}
	broken = cmp.Or(broken, l.checkFairness(r, v), l.checkSeats(r, v), l.checkBlame(r, v))
	if l.starting != (v.Phase() == domain.PhaseCountdown) {
		broken = cmp.Or(broken, "the events do not tell whether a start is running")
	}
	l.roster, l.lobby, l.stage, l.onMap = v.Roster(), v.Lobby(), v.Stage(), v.Countdown(r.At).Map
	return broken
}

// followStart holds each start to end in exactly one of a match, a failure, a cancellation or a close.
func (l *ledger) followStart(r *domain.Record, e domain.Event, staged bool) string {
	wasStarting := l.starting
	switch e := e.(type) {
	case domain.StageChanged:
		begins := !wasStarting && e.Stage.Phase() == domain.PhaseCountdown
		if begins && e.Attempt != l.attempt+1 || e.Attempt < l.attempt || !staged {
			return "a change of stage has the wrong attempt, or a lobby without stages has one"
		}
		l.attempt, l.starting = e.Attempt, wasStarting || begins
	case domain.ServerRequested:
		l.attempt = e.Attempt
	case domain.TurnStarted:
		if l.turn++; e.Turn != l.turn || !wasStarting {
			return "a turn is out of order"
		}
	case domain.CountdownStarted:
		l.starting = true
	case domain.MatchStarted, domain.CountdownCancelled:
		if l.starting = false; !wasStarting {
			return "a start ends that is not running"
		}
	case domain.StartFailed:
		if l.starting, l.blocked = false, len(e.Players) == 0; wasStarting == (e.Stage == domain.StageAccept) {
			return "a start fails that is not running"
		}
	case domain.LobbyClosed:
		l.starting = false
	case domain.IntermissionStarted:
		l.quietUntil = e.Until
	case domain.SettingsChanged:
		if e.Settings.Intermission == 0 {
			l.quietUntil = time.Time{}
		}
	}
	if l.starting && !wasStarting {
		tooSoon := r.Command.Type != "start" && (l.blocked || r.At.Before(l.quietUntil))
		if l.quietUntil, l.blocked = (time.Time{}), false; tooSoon {
			return "the lobby starts by itself in an intermission, or straight after a failure that was nobody's fault"
		}
	}
	return ""
}

// followServer holds each assigned server to be released once.
func (l *ledger) followServer(e domain.Event) string {
	held := l.server
	switch e := e.(type) {
	case domain.ServerAssigned:
		if l.server = e.Server; held != "" {
			return "a second server is assigned"
		}
	case domain.ServerReleased:
		if l.server = ""; held != e.Server {
			return "a server is released that the lobby does not have"
		}
	case domain.LobbyClosed:
		if held != "" {
			return "the lobby closes without releasing its server"
		}
	}
	return ""
}

func (l *ledger) followReady(e domain.Event) {
	switch e := e.(type) {
	case domain.ReadyChanged:
		l.ready[e.Player] = e.Ready
	case domain.PlayerLeft:
		delete(l.ready, e.Player)
	case domain.ReadyCleared:
		clear(l.ready)
	}
}

// followPicks holds a match to start with picks that keep the bans and the limits.
func (l *ledger) followPicks(e domain.Event, s domain.Settings, characters *catalog.Catalog) string {
	switch e := e.(type) {
	case domain.StageChanged:
		if e.Stage == domain.StageGathering {
			l.banned = nil
		}
	case domain.ChoiceMade:
		if e.Of != "characters" || e.Choice == nil {
			break
		}
		if slices.Contains(l.banned, *e.Choice) && e.Do == "pick" {
			return "a banned character is picked"
		}
		if e.Do == "ban" {
			l.banned = append(l.banned, *e.Choice)
		}
	case domain.MatchStarted:
		return checkLineup(e.Players, s, characters)
	}
	return ""
}

func checkLineup(players []domain.MatchPlayer, s domain.Settings, characters *catalog.Catalog) string {
	type claim struct {
		team int
		what string
	}
	held := map[claim]int{}
	hold := func(team int, what string) int { held[claim{team, what}]++; return held[claim{team, what}] }
	for _, p := range players {
		if p.Character == nil || p.Team == domain.NoTeam {
			continue
		}
		if s.UniqueCharacters == "lobby" && hold(0, *p.Character) > 1 || s.UniqueCharacters == "team" && hold(p.Team, *p.Character) > 1 {
			return "a match starts with a unique character twice"
		}
		for tag, limit := range s.PickLimits {
			if characters == nil {
				break
			}
			if c, _ := characters.Character(*p.Character); c.HasTag(tag) && hold(p.Team, "tag "+tag) > limit {
				return "a match starts with a team over a pick limit"
			}
		}
	}
	return ""
}

// checkBlame holds those at fault to be players, in join order, who are gone if the lobby reopens.
func (l *ledger) checkBlame(r *domain.Record, v *projections.Views) string {
	position := func(players []projections.Player, id domain.PlayerID) int {
		return slices.IndexFunc(players, func(p projections.Player) bool { return p.ID == id && !p.Bot })
	}
	for _, failed := range eventsOf[domain.StartFailed](r) {
		blameless := failed.Reason == "no_server" || failed.Reason == "no_choice"
		inOrder := slices.IsSortedFunc(failed.Players, func(a, b domain.PlayerID) int {
			return cmp.Compare(max(0, position(l.roster.Players, a)), position(l.roster.Players, b))
		})
		stays := slices.ContainsFunc(failed.Players, func(id domain.PlayerID) bool { return position(v.Roster().Players, id) >= 0 })
		if blameless && len(failed.Players) > 0 || !inOrder || stays && v.Phase() != domain.PhaseClosed {
			return "a failure blames the wrong players, or they stay"
		}
	}
	return ""
}

func (l *ledger) checkFairness(r *domain.Record, v *projections.Views) string {
	roster, lobby, now := v.Roster(), v.Lobby(), v.Countdown(r.At)
	for _, p := range roster.Players {
		if !p.Bot && p.Ready != l.ready[p.ID] {
			return "a ready flag changes with no event"
		}
	}
	changedTerms := !maps.Equal(l.lobby.Attributes, lobby.Attributes) || len(eventsOf[domain.Travelled](r)) > 0 && !equalMaps(l.onMap, now.Map)
	if changedTerms && r.Command.By != "" && (len(now.Ready) > 0 || l.stage != domain.StageGathering && l.stage != domain.StagePlaying) {
		return "the host changes the map or the mode under players who have agreed to it"
	}
	if now.Map == nil && len(lobby.Settings.Playlist) > 0 {
		return "a lobby with a playlist has no map"
	}
	if l.stage == domain.StageAccept && v.Stage() == domain.StageAccept && len(eventsOf[domain.StageChanged](r)) == 0 {
		for _, moved := range eventsOf[domain.TeamChanged](r) {
			if !slices.ContainsFunc(roster.Players, func(p projections.Player) bool { return p.ID == moved.Player && p.Bot }) {
				return "a player changes team while the players accept"
			}
		}
	}
	return ""
}

// checkSeats holds a leave to be backfilled, and a leaver's return to stack no team.
func (l *ledger) checkSeats(r *domain.Record, v *projections.Views) string {
	roster, s := v.Roster(), v.Lobby().Settings
	for _, moved := range eventsOf[domain.TeamChanged](r) {
		before, known := l.leads[moved.Player]
		if known && moved.Reason == "remembered" && r.Command.Type == "join" && s.Balance && s.RebalanceAtStart == "none" &&
			leadOf(roster.Teams, moved.Team) > max(s.MaxImbalance, before) {
			return "a leaver's return stacks a team"
		}
	}
	leaves := eventsOf[domain.PlayerLeft](r)
	for _, left := range leaves {
		delete(l.leads, left.Player) // Only the first event of a record meets the roster as it was.
	}
	if len(leaves) != 1 || r.Events[0] != domain.Event(leaves[0]) || leaves[0].Bot || leaves[0].Team == domain.NoTeam {
		return ""
	}
	l.leads[leaves[0].Player] = leadOf(l.roster.Teams, leaves[0].Team)
	hasHumans := slices.ContainsFunc(roster.Players, func(p projections.Player) bool { return !p.Bot })
	placed := len(eventsOf[domain.TeamChanged](r)) > 0
	if s.BackfillBots && hasHumans && !placed && v.Phase() != domain.PhaseClosed && len(roster.Players) < len(l.roster.Players) {
		return "nobody takes a leaver's seat under backfill_bots"
	}
	return ""
}

// leadOf is how many more members a team has than the smallest.
func leadOf(teams []projections.Team, index int) (lead int) {
	own := teams[slices.IndexFunc(teams, func(t projections.Team) bool { return t.Index == index })]
	for _, other := range teams {
		lead = max(lead, len(own.Members)-len(other.Members))
	}
	return lead
}

func equalMaps(a, b *string) bool { return a == b || a != nil && b != nil && *a == *b }
