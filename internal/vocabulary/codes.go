package vocabulary

// Code describes the code of a refusal.
type Code struct {
	Name        string
	Description string
}

// Codes has every code.
var Codes = []Code{
	{"invalid_command", "The request is malformed. The message names the field."},
	{"too_large", "The request is past a limit, which the message names."},
	{"lobby_not_found", "There is no such lobby."},
	{"lobby_closed", "The lobby has closed."},
	{"lobby_damaged", "One of the lobby's stored records cannot be read."},
	{"id_reused", "The id belongs to a different command."},
	{"unknown_view", "There is no such view."},
	{"overloaded", "The service is too busy. Nothing was done."},
	{"storage_full", "The store is full. Nothing was done."},
	{"unavailable", "The outcome is unknown. Send the request again with the same id."},
	{"unauthorized", "The token's role may not do this."},
	{"revision_conflict", "The lobby is not at expect_revision."},
	{"not_allowed", "The player in by lacks the right."},
	{"not_a_member", "The player is not in this lobby."},
	{"not_a_player", "The member is a spectator."},
	{"lobby_exists", "The lobby's id is taken."},
	{"invalid_settings", "A setting is wrong, and the message names it."},
	{"countdown_active", "The match is about to start."},
	{"match_in_progress", "The match has started."},
	{"locked_for_shutdown", "The lobby is locked for shutdown."},
	{"not_enough_players", "The lobby lacks players that a start needs."},
	{"no_countdown", "There is no countdown to cancel."},
	{"not_started", "No match is on."},
	{"player_exists", "The id belongs to a bot, or to a member where a new one is needed."},
	{"banned", "The joiner is banned."},
	{"wrong_password", "The password is wrong or missing."},
	{"lobby_full", "The lobby has no room."},
	{"not_invited", "The lobby seats only players with a reservation."},
	{"not_eligible", "That member cannot take this role."},
	{"not_connected", "The player has dropped, or has not arrived."},
	{"no_ui", "The member is not a viewer."},
	{"stale_epoch", "The command is from another epoch."},
	{"unknown_team", "There is no such team."},
	{"team_full", "The team has no room."},
	{"switching_disabled", "The player may not switch teams now."},
	{"would_unbalance", "The switch would leave the teams uneven."},
	{"too_many_teams", "The lobby has all of its teams."},
	{"team_exists", "A team has that name or tag."},
	{"catalog_unavailable", "The catalog is not loaded, or the lobby has none."},
	{"invalid_catalog", "The catalog cannot be read."},
	{"invalid_loadout", "The loadout is malformed, or has a slot twice."},
	{"no_character_in_loadout", "The loadout has no character."},
	{"unknown_character", "The catalog has no such character."},
	{"unknown_item", "The catalog has no such item."},
	{"unknown_ability", "The character has no such ability."},
	{"item_not_allowed", "The item is for another character or slot, or shares its slot."},
	{"character_taken", "The character is unique, and someone has it."},
	{"stale_selection", "picked_at is not the revision of the present pick."},
}
