// The shapes of the replies that the pages read. Only the type checker loads this file.

/**
 * @typedef {object} Player
 * @property {string} id
 * @property {string} name
 * @property {boolean} bot
 * @property {boolean} connected
 * @property {string | null} party
 * @property {number} team
 * @property {boolean} ready
 * @property {boolean} spawned
 * @property {string | null} character
 * @property {string} selection
 * @property {string} [color] as the selected member sees this player
 */

/**
 * @typedef {object} Roster
 * @property {string | null} host
 * @property {Player[]} players
 * @property {{index: number, name: string, tag: string, members: string[]}[]} teams
 * @property {{id: string, name: string, connected: boolean}[]} spectators
 */

/**
 * @typedef {object} Countdown
 * @property {string} as_of
 * @property {string} phase
 * @property {number} spawn_delay
 * @property {string | null} deadline
 * @property {string | null} starts_at
 * @property {boolean} locked_for_shutdown
 * @property {string[]} ready
 * @property {{reason: string, player?: string}[]} waiting_for
 * @property {number} round
 * @property {string | null} map
 */

/**
 * @typedef {object} LobbyView
 * @property {{max_players: number, max_team_size: number, countdown: number, visibility: string}} settings
 * @property {string} code
 * @property {boolean} has_password
 * @property {number} epoch
 * @property {string | null} closed_reason
 */

/**
 * Rows has a string for each viewer, with a character for each of the roster's players.
 * @typedef {{viewers: string[], rows: string[]}} Gates
 */

/** @typedef {{view: string, changes: {path: string, summary: string, kind: string}[], omitted: number}} ViewDiff */
/** @typedef {{title: string, sentences: string[]}} Section */
/** @typedef {{sender: string, command: string, lines: {kind: string, type?: string, text: string}[]}} Story */

/**
 * A lobby at one revision.
 * @typedef {object} Moment
 * @property {number} revision
 * @property {{lobby: LobbyView, countdown: Countdown, roster: Roster}} views
 * @property {Gates} gates
 * @property {string} record indented JSON
 * @property {Story} story
 * @property {string} [source] the command's
 * @property {ViewDiff[]} diff
 * @property {Section[]} why
 * @property {Section[]} why_player
 */

/** @typedef {"gone" | "seated" | "ready" | "away" | "spectating"} LaneState */

/**
 * One record on the timeline.
 * @typedef {object} Entry
 * @property {number} revision
 * @property {string} at
 * @property {string} text
 * @property {string} phase
 * @property {string[]} [players] those whom its command names
 * @property {string} [refused]
 * @property {string} [setback] says that it cancelled a countdown or failed a start
 * @property {{player: string, name?: string, team: number, state: LaneState}[]} [lanes] those that it changed
 */

/** @typedef {{created_at: string, entries: Entry[], more: boolean, damage?: string}} TimelinePage */

/** @typedef {{lobby: string, records: number, closed: boolean, created_at: string, damage?: string}} FileLobby */
/** @typedef {{file: string, name: string, lobbies: FileLobby[], without_beginning: number, damaged: number, damage: string[]}} HistoryFile */

/**
 * A lobby in the directory, or one that a search found.
 * @typedef {object} Found
 * @property {string} lobby
 * @property {string} phase
 * @property {string | null} map
 * @property {string} code
 * @property {number} players
 * @property {number} bots
 * @property {number} max_players
 * @property {string} visibility
 * @property {boolean} has_password
 * @property {string} created_at
 * @property {string} [by] what matched the search
 * @property {string} [player] who was searched for
 */

/** @typedef {{type: string, fields: {name: string, required: boolean, example: unknown}[]}} Template */

/**
 * What the address names. With no lobby it is the directory, or a file's lobbies. With no revision it is the newest.
 * @typedef {{file?: string, lobby?: string, at?: number, player?: string}} Route
 */

export {};
