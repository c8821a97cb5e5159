// Package vocabulary describes the commands, events and codes in words, for the schema and the command line's help.
// A test in domain fails until each of them is described here.
package vocabulary

// Commands has a sentence for each command, by its type.
var Commands = map[string]string{
	"create":            "Makes a lobby from a preset and settings.",
	"close":             "Ends the lobby. Its views stay readable.",
	"keepalive":         "Starts the lobby's idle time again.",
	"update_settings":   "Changes settings of an open lobby.",
	"lock_for_shutdown": "Stops the lobby from taking members or starting, for good.",
	"join":              "Seats a player, admits a spectator, or reconnects a member.",
	"join_party":        "Seats all of the players on one team, or none of them.",
	"leave":             "Removes a member or a bot.",
	"disconnect":        "Holds a dropped member's seat for the reconnect grace.",
	"disconnect_all":    "Drops every member, for a game server that has restarted.",
	"set_role":          "Turns a player into a spectator, or back.",
	"kick":              "Removes a member, and may ban them.",
	"unban":             "Lifts a ban.",
	"transfer_host":     "Makes a connected human player the host.",
	"set_password":      "Sets the password for newcomers. An empty one removes it.",
	"set_attributes":    "Merges attributes into a member's or the lobby's. A null deletes its key.",
	"ready":             "Sets whether a player is ready to start.",
	"toggle_ready":      "Flips whether a player is ready to start.",
	"start":             "Starts the lobby without waiting for anything.",
	"cancel_countdown":  "Stops the countdown, and opens the lobby again.",
	"spawn":             "Records that a player has entered the match.",
	"end_match":         "Ends the match, and opens the lobby for the next round.",
	"travel":            "Moves the lobby to a new world. Teams and picks stay.",
	"switch_team":       "Moves a player by their own choice, within the switching and balance settings.",
	"assign_team":       "Moves a player, whatever the switching and balance settings say.",
	"swap_players":      "Exchanges two players' teams.",
	"swap_teams":        "Makes two teams change sides.",
	"rebalance":         "Moves players until the teams are even.",
	"create_team":       "Adds an empty team.",
	"delete_team":       "Removes a team. Its members have no team until they are placed.",
	"add_bot":           "Seats a bot.",
	"fill_bots":         "Adds bots until no more fit.",
	"pick_character":    "Replaces a player's character, items and cosmetics.",
	"verify_selection":  "Gives the game's own verdict on a pick.",
	"ui_ready":          "Says that a viewer's UI can show some players, or everyone.",
	"ui_reset":          "Says that a viewer's UI is torn down for some players, or everyone.",
}

// Events has a sentence for each event, by its type.
var Events = map[string]string{
	"lobby_created":       "The lobby exists. This is its first event.",
	"settings_changed":    "The lobby has new settings.",
	"lobby_closed":        "The lobby has ended. This is its last event.",
	"locked_for_shutdown": "The lobby takes no more members and starts no more matches.",
	"player_joined":       "The lobby has a new member, who has no team yet.",
	"player_left":         "A member is gone.",
	"player_disconnected": "A member has dropped, and their seat is held.",
	"player_reconnected":  "A member is back, or has arrived in a reserved seat.",
	"player_banned":       "A player may not join.",
	"player_unbanned":     "A player may join again.",
	"host_changed":        "The lobby has a new host.",
	"password_changed":    "The lobby has a new password, or none.",
	"attributes_changed":  "A member or the lobby has new attributes.",
	"ready_changed":       "A human is ready to start, or no longer is.",
	"ready_cleared":       "Nobody is ready any more.",
	"start_timer_changed": "The start timer is set or cleared.",
	"countdown_started":   "The match starts at the deadline.",
	"countdown_cancelled": "The lobby is open again, with no match.",
	"match_started":       "The match is on, with these teams and picks.",
	"player_spawned":      "A player has entered the match.",
	"match_ended":         "The match is over, and the lobby is open.",
	"travelled":           "The lobby is in a new world, and a new epoch.",
	"team_created":        "There is a new, empty team.",
	"team_deleted":        "A team is gone.",
	"team_changed":        "A player has moved between teams.",
	"teams_swapped":       "Two teams have changed sides.",
	"teams_full":          "A player has joined, but waits for a team with room.",
	"character_picked":    "A player has a new character, items and cosmetics.",
	"selection_verified":  "The game has accepted a player's pick.",
	"selection_rejected":  "A saved loadout was not taken, or a player has lost their pick.",
	"ui_readied":          "A viewer's UI can show these players.",
	"ui_was_reset":        "A viewer's UI can no longer show these players.",
}

// Field is what a field's Go type does not tell.
type Field struct {
	Choices []string
	// Default is what a command means without the field, if that is not the zero value.
	Default any
}

// Fields describes fields of commands, events and views. A key is the Go type's name, a dot, and the field's JSON name.
var Fields = map[string]Field{
	"Create.preset":             {Choices: []string{"coop", "free_for_all", "squads", "team_deathmatch", "team_selection"}},
	"Create.catalog":            {Default: "default"},
	"Join.role":                 {Default: "player"},
	"Ready.ready":               {Default: true},
	"VerifySelection.valid":     {Default: true},
	"LobbyClosed.reason":        {Choices: []string{"closed", "empty", "host_left", "idle", "expired"}},
	"PlayerLeft.reason":         {Choices: []string{"left", "kicked", "timeout", "replaced"}},
	"ReadyCleared.reason":       {Choices: []string{"membership", "lineup", "settings", "countdown"}},
	"CountdownCancelled.reason": {Choices: []string{"cancelled", "unready", "player_left", "player_disconnected"}},
	"StoredCommand.timer":       {Choices: []string{"grace", "deadline", "start", "idle", "expiry"}},
	"Wait.reason": {Choices: []string{
		"shutdown_lock", "min_players", "manual_start", "free_seats",
		"not_arrived", "disconnected", "no_team", "no_character", "unverified", "not_ready",
	}},
}
