// A lobby's timeline, arranged for drawing.

/** @import { Entry, LaneState } from "./types.js" */

/**
 * A span lasts from its revision until the next span's.
 * @typedef {object} Lane
 * @property {string} player
 * @property {string} name
 * @property {{from: number, team: number, state: LaneState}[]} spans
 * @property {Entry[]} marks the records whose command names this member
 */

export class History {
  /** @type {Entry[]} revision n is at index n - 1 */
  entries = [];
  /** @type {Lane[]} in order of first joining */
  lanes = [];
  /** @type {{from: number, phase: string}[]} */
  phases = [];
  /** @type {number[]} */
  refusals = [];
  /** @type {Map<string, Lane>} */
  #byPlayer = new Map();

  get last() {
    return this.entries.length;
  }

  get closed() {
    return this.phases.at(-1)?.phase === "closed";
  }

  /** @param {string} player */
  lane(player) {
    return this.#byPlayer.get(player);
  }

  /** @param {Entry} entry the next record's */
  add(entry) {
    const from = entry.revision;
    this.entries.push(entry);
    if (entry.refused) this.refusals.push(from);
    if (entry.phase !== this.phases.at(-1)?.phase) this.phases.push({ from, phase: entry.phase });
    for (const { player, name, team, state } of entry.lanes ?? []) {
      const lane = this.lane(player) ?? this.#open(player);
      lane.name = name ?? lane.name;
      lane.spans.push({ from, team, state });
    }
    if (entry.player) this.lane(entry.player)?.marks.push(entry);
  }

  /** @param {string} player */
  #open(player) {
    /** @type {Lane} */
    const lane = { player, name: player, spans: [], marks: [] };
    this.lanes.push(lane);
    this.#byPlayer.set(player, lane);
    return lane;
  }
}
