package domain

import "fmt"

// Code is the stable name of a refusal. Treat an unknown one as a refusal too.
type Code string

// Answers that store nothing.
const (
	CodeInvalidCommand Code = "invalid_command"
	CodeTooLarge       Code = "too_large"
	CodeLobbyNotFound  Code = "lobby_not_found"
	CodeLobbyClosed    Code = "lobby_closed"
	CodeLobbyDamaged   Code = "lobby_damaged"
	CodeIDReused       Code = "id_reused"
	CodeUnknownView    Code = "unknown_view"
	CodeOverloaded     Code = "overloaded"
	CodeStorageFull    Code = "storage_full"
	CodeUnavailable    Code = "unavailable"
	CodeUnauthorized   Code = "unauthorized"
)

// Checks that come before a command's own.
const (
	CodeRevisionConflict Code = "revision_conflict"
	CodeNotAllowed       Code = "not_allowed"
	CodeNotAMember       Code = "not_a_member"
	CodeNotAPlayer       Code = "not_a_player"
)

// The lobby and its phase.
const (
	CodeLobbyExists       Code = "lobby_exists"
	CodeInvalidSettings   Code = "invalid_settings"
	CodeCountdownActive   Code = "countdown_active"
	CodeMatchInProgress   Code = "match_in_progress"
	CodeLockedForShutdown Code = "locked_for_shutdown"
	CodeNotEnoughPlayers  Code = "not_enough_players"
	CodeNoCountdown       Code = "no_countdown"
	CodeNotStarted        Code = "not_started"
)

// Members.
const (
	CodePlayerExists  Code = "player_exists"
	CodeBanned        Code = "banned"
	CodeWrongPassword Code = "wrong_password"
	CodeLobbyFull     Code = "lobby_full"
	CodeNotInvited    Code = "not_invited"
	CodeNotEligible   Code = "not_eligible"
	CodeNotConnected  Code = "not_connected"
	CodeNoUI          Code = "no_ui"
	CodeStaleEpoch    Code = "stale_epoch"
)

// Teams.
const (
	CodeUnknownTeam       Code = "unknown_team"
	CodeTeamFull          Code = "team_full"
	CodeSwitchingDisabled Code = "switching_disabled"
	CodeWouldUnbalance    Code = "would_unbalance"
	CodeTooManyTeams      Code = "too_many_teams"
	CodeTeamExists        Code = "team_exists"
)

// The catalog and selections.
const (
	CodeCatalogUnavailable   Code = "catalog_unavailable"
	CodeInvalidCatalog       Code = "invalid_catalog"
	CodeInvalidLoadout       Code = "invalid_loadout"
	CodeNoCharacterInLoadout Code = "no_character_in_loadout"
	CodeUnknownCharacter     Code = "unknown_character"
	CodeUnknownItem          Code = "unknown_item"
	CodeUnknownAbility       Code = "unknown_ability"
	CodeItemNotAllowed       Code = "item_not_allowed"
	CodeCharacterTaken       Code = "character_taken"
	CodeStaleSelection       Code = "stale_selection"
)

// Refusal is the answer to a request that was not carried out: a code to branch on and a sentence fit for a player.
type Refusal struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (r *Refusal) Error() string { return string(r.Code) + ": " + r.Message }

func refuse(code Code, format string, args ...any) error {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}
