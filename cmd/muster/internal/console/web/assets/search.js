// Asking the service for lobbies.

/** @import { Listing } from "./types.js" */
import { call, Failure, lobbyPath, request } from "./api.js";

const PAGE = 100;

/** @typedef {Listing & {matched?: string}} Found */

/**
 * Returns the first pages of the public lobbies.
 * @param {number} pages
 */
export async function listLobbies(pages) {
  /** @type {Listing[]} */
  const lobbies = [];
  /** @type {string | null} */
  let cursor = null;
  do {
    /** @type {{lobbies: Listing[], cursor: string | null}} */
    const page = await call("lobbies.list", { limit: PAGE, cursor });
    lobbies.push(...page.lobbies);
    cursor = page.cursor;
  } while (cursor && --pages > 0);
  return { lobbies, more: Boolean(cursor) };
}

/**
 * Returns the lobbies that have this very id, code or player, listed or not, and then the listed ones whose id
 * or code has the text in it.
 * @param {string} text
 * @param {Listing[]} listed
 */
export async function search(text, listed) {
  /** @param {string} lobby */
  const describe = async (lobby) => {
    const known = listed.find((listing) => listing.lobby === lobby);
    if (known) return [known];
    const { view } = await request(lobbyPath(lobby, "countdown"));
    return [{ lobby, phase: view.phase, map: view.map }];
  };
  const exact = await Promise.all([
    matches("id", describe(text)),
    matches("code", call("lobbies.find", { code: text }).then((reply) => describe(reply.lobby))),
    matches("player", call("lobbies.list", { player: text }).then((reply) => reply.lobbies)),
  ]);
  const part = text.toLowerCase();
  /** @type {Found[]} */
  const partial = listed.filter(({ lobby, code }) => `${lobby}\n${code}`.toLowerCase().includes(part));
  const all = [...exact.flat(), ...partial];
  return all.filter((found, i) => all.findIndex(({ lobby }) => lobby === found.lobby) === i);
}

/**
 * A refusal means that the text is no such id, code or player.
 * @param {string} matched
 * @param {Promise<Listing[]>} answer
 * @returns {Promise<Found[]>}
 */
async function matches(matched, answer) {
  try {
    return (await answer).map((listing) => ({ ...listing, matched }));
  } catch (error) {
    if (Failure.from(error).passing) throw error;
    return [];
  }
}
