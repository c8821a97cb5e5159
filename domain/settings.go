package domain

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/muster/muster/internal/jsonout"
	"github.com/muster/muster/internal/settings"
	"github.com/muster/muster/internal/strictjson"
)

// Settings are all of a lobby's settings, with the defaults filled in. Commands give settings by their JSON names.
// The fields are in the order of the table in internal/settings.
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
var defaultSettings = settings.Defaults[Settings]()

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
	for setting, value := range settings.Fields(s) {
		if problem := setting.Problem(value); problem != "" {
			return badSetting(setting.Name, "%s", problem)
		}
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

func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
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
	invalid := next.complete()
	if err := firstError(checkFixed(&old, &next), invalid, d.checkOccupancy(next)); err != nil {
		return err
	}
	if !reflect.DeepEqual(old, next) {
		d.emit(SettingsChanged{Settings: settings.Trimmed(next)})
		d.unready, d.restarted = "settings", old.StartAfter != next.StartAfter
	}
	return nil
}

func checkFixed(old, next *Settings) error {
	for i, setting := range settings.Table {
		if setting.Fixed && !reflect.ValueOf(old).Elem().Field(i).Equal(reflect.ValueOf(next).Elem().Field(i)) {
			return badSetting(setting.Name, "cannot change once the lobby is created")
		}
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

func (e SettingsChanged) apply(l *Lobby) { l.settings = settings.Filled(e.Settings) }
