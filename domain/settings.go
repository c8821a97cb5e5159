package domain

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/strictjson"
)

// Settings are all of a lobby's settings, with the defaults filled in. Commands give settings by their JSON names.
type Settings struct {
	MaxPlayers       int      `json:"max_players"`
	MinPlayers       int      `json:"min_players"`
	MaxSpectators    int      `json:"max_spectators"`
	Countdown        Duration `json:"countdown"`
	StartWhen        string   `json:"start_when"`
	StartAfter       Duration `json:"start_after"`
	ReadyReset       string   `json:"ready_reset"`
	AllowUnready     bool     `json:"allow_unready"`
	CancelOnLeave    bool     `json:"cancel_on_leave"`
	JoinInProgress   bool     `json:"join_in_progress"`
	ReconnectGrace   Duration `json:"reconnect_grace"`
	IdleTimeout      Duration `json:"idle_timeout"`
	MatchIdleTimeout Duration `json:"match_idle_timeout"`
	Host             string   `json:"host"`
	ReservedOnly     bool     `json:"reserved_only"`
	CloseWhenEmpty   bool     `json:"close_when_empty"`
	RequireCharacter bool     `json:"require_character"`
	RequireVerified  bool     `json:"require_verified"`
	UniqueCharacters string   `json:"unique_characters"`
	InitialTeams     int      `json:"initial_teams"`
	MaxTeams         int      `json:"max_teams"`
	MaxTeamSize      int      `json:"max_team_size"`
	AutoAssign       bool     `json:"auto_assign"`
	Balance          bool     `json:"balance"`
	MaxImbalance     int      `json:"max_imbalance"`
	Switching        string   `json:"switching"`
	BalanceSwitches  bool     `json:"balance_switches"`
	SingleTeam       bool     `json:"single_team"`
	FriendlyFire     bool     `json:"friendly_fire"`
	OwnColor         string   `json:"own_color"`
	EnemyColor       string   `json:"enemy_color"`
	Playlist         []string `json:"playlist"`
	Visibility       string   `json:"visibility"`
}

// defaultSettings leaves MaxTeams at 0, since its default follows InitialTeams.
var defaultSettings = Settings{
	MaxPlayers: 16, MinPlayers: 1, MaxSpectators: 8,
	Countdown: Duration(6 * time.Second), StartWhen: "ready", ReadyReset: "membership",
	ReconnectGrace: Duration(time.Minute), IdleTimeout: Duration(30 * time.Minute), MatchIdleTimeout: Duration(12 * time.Hour),
	Host: "migrate", UniqueCharacters: "none",
	InitialTeams: 2, AutoAssign: true, Balance: true, MaxImbalance: 1, Switching: "lobby", BalanceSwitches: true,
	OwnColor: "#2F81F7", EnemyColor: "#F85149", Playlist: []string{}, Visibility: "public",
}

var presets = map[string]func(*Settings){
	"team_deathmatch": func(s *Settings) { s.MaxTeamSize, s.Host = 8, "none" },
	"free_for_all":    func(s *Settings) { s.SingleTeam, s.FriendlyFire = true, true },
	"squads": func(s *Settings) {
		s.MaxPlayers, s.InitialTeams, s.MaxTeams, s.MaxTeamSize, s.Balance = 100, 0, 25, 4, false
		s.StartWhen, s.StartAfter, s.Host = "full", Duration(90*time.Second), "none"
	},
	"team_selection": func(s *Settings) { s.AutoAssign, s.BalanceSwitches = false, false },
	"coop":           func(s *Settings) { s.SingleTeam, s.MaxPlayers, s.Host = true, 6, "fixed" },
}

func presetSettings(name string) (Settings, error) {
	s := defaultSettings
	if name == "" {
		return s, nil
	}
	preset := presets[name]
	if preset == nil {
		known := slices.Sorted(maps.Keys(presets))
		return s, refuse(CodeInvalidSettings, "there is no preset %s among %s%s",
			strictjson.Quote(name), strings.Join(known, ", "), strictjson.Suggest(name, known))
	}
	preset(&s)
	s.ReadyReset = "none"
	return s, nil
}

// patch sets the given settings, without checking their ranges.
func (s *Settings) patch(given map[string]any) error {
	object, err := strictjson.Parse(jsonout.Value(nil, given))
	if err == nil {
		err = object.Patch(s)
	}
	if field, ok := errors.AsType[*strictjson.FieldError](err); ok {
		return badSetting(field.Path, "%s", field.Problem)
	} else if err != nil {
		return refuse(CodeInvalidSettings, "%v", err)
	}
	return nil
}

func badSetting(name, format string, args ...any) error {
	return refuse(CodeInvalidSettings, "setting %s %s", strictjson.Quote(name), fmt.Sprintf(format, args...))
}

// complete checks each setting, applies single_team, and then looks for contradictions.
func (s *Settings) complete() error {
	if err := firstError(s.checkRanges(), s.checkChoices()); err != nil {
		return err
	}
	if s.SingleTeam {
		s.InitialTeams, s.MaxTeams, s.MaxTeamSize = 1, 1, 0
	}
	switch {
	case s.MinPlayers > s.MaxPlayers:
		return badSetting("min_players", "is %d, above max_players at %d", s.MinPlayers, s.MaxPlayers)
	case s.InitialTeams > s.MaxTeams:
		return badSetting("initial_teams", "is %d, above max_teams at %d", s.InitialTeams, s.MaxTeams)
	}
	return nil
}

func (s *Settings) checkRanges() error {
	const instant, forever = Duration(time.Millisecond), Duration(longestDuration)
	return firstError(
		between("max_players", s.MaxPlayers, 1, maxPlayers),
		between("min_players", s.MinPlayers, 1, maxPlayers),
		between("max_spectators", s.MaxSpectators, 0, maxSpectators),
		between("countdown", s.Countdown, 0, Duration(10*time.Minute)),
		between("start_after", s.StartAfter, 0, forever),
		between("reconnect_grace", s.ReconnectGrace, 0, forever),
		between("idle_timeout", s.IdleTimeout, instant, forever),
		between("match_idle_timeout", s.MatchIdleTimeout, instant, forever),
		between("initial_teams", s.InitialTeams, 0, maxTeams),
		between("max_teams", s.MaxTeams, 1, maxTeams),
		between("max_team_size", s.MaxTeamSize, 0, maxPlayers),
		between("max_imbalance", s.MaxImbalance, 1, 1<<31-1),
	)
}

func (s *Settings) checkChoices() error {
	if slices.Contains(s.Playlist, "") {
		return badSetting("playlist", "has a map without a name")
	}
	return firstError(
		oneOf("start_when", s.StartWhen, "ready", "full", "manual"),
		oneOf("ready_reset", s.ReadyReset, "membership", "lineup", "none"),
		oneOf("host", s.Host, "migrate", "fixed", "none"),
		oneOf("unique_characters", s.UniqueCharacters, "none", "team", "lobby"),
		oneOf("switching", s.Switching, "lobby", "always", "never"),
		oneOf("visibility", s.Visibility, "public", "private"),
		checkColor("own_color", s.OwnColor),
		checkColor("enemy_color", s.EnemyColor),
	)
}

func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

func between[N int | Duration](name string, value, least, most N) error {
	switch {
	case value < least:
		return badSetting(name, "is %v, and must be at least %v", value, least)
	case value > most:
		return badSetting(name, "is %v, and must be at most %v", value, most)
	}
	return nil
}

func oneOf(name, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return badSetting(name, "is %s, and must be one of %s", strictjson.Quote(value), strings.Join(choices, ", "))
}

var colorPattern = regexp.MustCompile(`^(#([[:xdigit:]]{3,4}|[[:xdigit:]]{6}|[[:xdigit:]]{8})|[[:alpha:]]{1,32})$`)

func checkColor(name, value string) error {
	if colorPattern.MatchString(value) {
		return nil
	}
	return badSetting(name, "is %s, and must be a colour such as #2F81F7 or teal", strictjson.Quote(value))
}

// UpdateSettings changes settings of an open lobby, and un-readies everyone if any differs.
type UpdateSettings struct {
	Settings map[string]any `json:"settings"`
}

func (c UpdateSettings) decide(d *decision) error {
	if err := d.needOpen(); err != nil {
		return err
	}
	old, next := d.settings, d.settings
	if err := next.patch(c.Settings); err != nil {
		return err
	}
	err := firstError(
		fixed("single_team", old.SingleTeam, next.SingleTeam),
		fixed("host", old.Host, next.Host),
		next.complete(),
	)
	if err = firstError(err, fixed("initial_teams", old.InitialTeams, next.InitialTeams), d.checkOccupancy(next)); err != nil {
		return err
	}
	if !reflect.DeepEqual(old, next) {
		d.emit(SettingsChanged{Settings: next})
		d.unready, d.restarted = "settings", old.StartAfter != next.StartAfter
	}
	return nil
}

func fixed[T comparable](name string, old, next T) error {
	if old != next {
		return badSetting(name, "cannot change once the lobby is created")
	}
	return nil
}

func (d *decision) checkOccupancy(s Settings) error {
	holds := func(name string, limit, present int) error {
		if limit < present {
			return badSetting(name, "is %d, below the %d that the lobby has now", limit, present)
		}
		return nil
	}
	largest := 0
	if s.MaxTeamSize > 0 && len(d.teams) > 0 {
		largest = d.largestTeam().size
	}
	return firstError(
		holds("max_players", s.MaxPlayers, len(d.players)),
		holds("max_spectators", s.MaxSpectators, len(d.spectators)),
		holds("max_teams", s.MaxTeams, len(d.teams)),
		holds("max_team_size", s.MaxTeamSize, largest),
	)
}

// SettingsChanged carries all the settings after an update.
type SettingsChanged struct {
	Settings Settings `json:"settings"`
}

func (e SettingsChanged) apply(l *Lobby) { l.settings = e.Settings }
