// The first page: live lobbies, search, and making a lobby.

/** @import { Found } from "./search.js" */
import { Failure, lobbyPath, request } from "./api.js";
import { byId, h, render, typed } from "./dom.js";
import { count, duration } from "./format.js";
import { coalesce, pause } from "./pacing.js";
import { maySend, READ_ONLY } from "./role.js";
import { go, href } from "./route.js";
import { listLobbies, search } from "./search.js";
import { phasePill, showPage, table } from "./shell.js";

const REFRESH_MS = 2000;

const input = typed("search", HTMLInputElement);

/** @param {AbortSignal} signal */
export async function openDirectory(signal) {
  let pages = 1;
  let openFirst = false;
  const showMore = () => {
    pages++;
    refresh();
  };
  const refresh = coalesce(async () => {
    const text = input.value.trim();
    try {
      const { lobbies, more } = await listLobbies(pages);
      const found = text ? await search(text, lobbies) : lobbies;
      if (signal.aborted || text !== input.value.trim()) return;
      const total = text ? count(found.length, "match", "matches") : count(found.length, "public lobby", "public lobbies");
      render(byId("directory-count"), more && !text ? `The first ${total}` : total);
      render(byId("lobbies"), results(found, text), more && h("button.more", { onclick: showMore }, "Show more"));
      if (openFirst && text && found.length > 0) go({ lobby: found[0].lobby });
    } catch (error) {
      render(byId("directory-count"), h("span.failure", {}, `${Failure.from(error).message} Trying again…`));
    }
    openFirst = false;
  });
  input.oninput = refresh;
  byId("search-form").onsubmit = (event) => {
    event.preventDefault();
    openFirst = true;
    refresh();
  };
  offerCreate();
  await refresh();
  if (!signal.aborted) showPage("directory", "Lobbies");
  while (!signal.aborted) {
    await pause(REFRESH_MS, signal);
    if (!signal.aborted && !document.hidden) await refresh();
  }
}

/**
 * @param {Found[]} found
 * @param {string} text
 */
function results(found, text) {
  if (found.length > 0) return table("Lobbies", ["Lobby", "Phase", "Seats", "Code", "Map", "Age"], found.map(row));
  const [title, advice] = text
    ? [`Nothing matches “${text}”`, "A player is found by their whole id. A closed lobby is found only by its own whole id."]
    : ["No public lobby is live", "Make one here, or search for a private or closed one by its id."];
  return h("div.card.empty", {}, h("h2", {}, title), h("p.quiet", {}, advice));
}

/** @param {Found} found */
function row({ lobby, phase, map, code, players, bots = 0, max_players = 1, has_password, created_at, matched }) {
  const seats = players !== undefined && [
    h("span.meter", { "--humans": (players - bots) / max_players, "--taken": players / max_players }),
    `${players} of ${max_players}`,
    bots > 0 && h("span.quiet", {}, ` · ${count(bots, "bot")}`),
  ];
  return h(
    "tr",
    {},
    h(
      "th",
      { scope: "row" },
      h("a", { href: href({ lobby, player: matched === "player" ? input.value.trim() : undefined }) }, lobby),
      has_password && h("span.tag", {}, "password"),
      matched && h("span.tag", {}, `by ${matched}`),
    ),
    h("td", {}, phasePill(phase)),
    h("td", {}, seats),
    h("td.mono", {}, code),
    h("td", {}, map),
    h("td.quiet", {}, created_at && duration(Date.now() - Date.parse(created_at))),
  );
}

function offerCreate() {
  const dialog = typed("create", HTMLDialogElement);
  const id = typed("create-id", HTMLInputElement);
  const button = typed("new-lobby", HTMLButtonElement);
  button.disabled = !maySend();
  button.title = maySend() ? "" : READ_ONLY;
  button.onclick = () => {
    id.value = `lobby-${Date.now().toString(36).slice(-5)}`;
    byId("create-error").textContent = "";
    dialog.showModal();
  };
  byId("create-cancel").onclick = () => dialog.close();
  byId("create-form").onsubmit = async (event) => {
    event.preventDefault();
    const lobby = id.value.trim();
    try {
      await request(lobbyPath(lobby, "commands"), { body: typed("create-command", HTMLTextAreaElement).value });
      dialog.close();
      go({ lobby });
    } catch (error) {
      byId("create-error").textContent = Failure.from(error).message;
    }
  };
}
