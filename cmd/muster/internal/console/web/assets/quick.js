// One-click commands: for the selected member, or else for the lobby.

/** @import { History } from "./history.js" */
/** @import { Moment } from "./types.js" */
/** @import { Session } from "./session.js" */

/** @typedef {{label: string, commands: () => object[]}} Action */

const NAMES = ["ana", "bo", "cy", "dee", "eli", "fay", "gus", "hana", "ivo", "jun", "kit", "lou", "mia", "nico", "oli", "pia"];

/**
 * Returns an id that the lobby has not seen.
 * @param {History} history
 */
export function unusedName(history) {
  for (let n = 0; ; n++) {
    const name = NAMES[n] ?? `player-${n + 1}`;
    if (!history.lane(name)) return name;
  }
}

/** @type {(label: string, command: object) => Action} */
const action = (label, command) => ({ label, commands: () => [command] });

/** @param {Session} session */
export function quickActions({ moment, route, history }) {
  if (!moment) return [];
  return route.player ? forMember(route.player, moment) : forLobby(moment, history);
}

/**
 * @param {Moment} moment
 * @param {History} history
 * @returns {Action[]}
 */
function forLobby({ views: { roster, countdown, lobby }, gates }, history) {
  const unready = roster.players.filter(({ ready, connected }) => connected && !ready);
  /** @type {Record<string, Action>} */
  const next = { countdown: action("Cancel", { type: "cancel_countdown" }), started: action("End match", { type: "end_match" }) };
  return [
    { label: "Add player", commands: () => [{ type: "join", player: unusedName(history) }] },
    action("Add bot", { type: "add_bot" }),
    { label: "Ready all", commands: () => unready.map(({ id }) => ({ type: "ready", player: id })) },
    { label: "Open gates", commands: () => gates.viewers.map((player) => ({ type: "ui_ready", player, epoch: lobby.epoch })) },
    next[countdown.phase] ?? action("Start", { type: "start" }),
  ];
}

/**
 * @param {string} player
 * @param {Moment} moment
 * @returns {Action[]}
 */
function forMember(player, { views: { roster, lobby } }) {
  const member = [...roster.players, ...roster.spectators].find(({ id }) => id === player);
  if (!member) return [action("Join", { type: "join", player })];
  const present = roster.players.find(({ id }) => id === player)?.team ?? -1;
  const team = (roster.teams.find(({ index }) => index > present) ?? roster.teams[0])?.index ?? 0;
  return [
    action("Toggle ready", { type: "toggle_ready", player }),
    action("Next team", { type: "switch_team", player, team }),
    action("UI ready", { type: "ui_ready", player, epoch: lobby.epoch }),
    member.connected ? action("Drop", { type: "disconnect", player }) : action("Reconnect", { type: "join", player }),
    action("Leave", { type: "leave", player }),
  ];
}
