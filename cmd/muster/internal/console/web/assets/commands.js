// The panel that sends commands. It offers every command in any phase: the lobby says what it refuses.

/** @import { Template } from "./types.js" */
/** @import { Session } from "./session.js" */
import { Failure, lobbyPath, request } from "./api.js";
import { byId, h, render, typed } from "./dom.js";
import { count } from "./format.js";
import { quickActions, unusedName } from "./quick.js";
import { maySend, READ_ONLY } from "./role.js";

const SOURCE = "console";

const types = typed("command-type", HTMLSelectElement);
const extras = typed("command-field", HTMLSelectElement);
const editor = typed("command", HTMLTextAreaElement);
const form = typed("command-form", HTMLFormElement);

/** @type {Template[]} */
let templates = [];

/** @param {Session} session */
export async function startCommands(session) {
  byId("panel").hidden = Boolean(session.route.file);
  if (session.route.file) return;
  const draw = () => drawPanel(session);
  session.addEventListener("moment", draw);
  draw();
  showReply("");
  form.onsubmit = (event) => {
    event.preventDefault();
    send(session, [editor.value]);
  };
  editor.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  };
  types.onchange = () => fillIn(session);
  extras.onchange = addField;
  if (templates.length === 0) {
    templates = (await request("console/api/commands", { signal: session.signal })).commands;
    render(types, templates.map(({ type }) => h("option", { value: type }, type)));
    types.value = "join";
  }
  fillIn(session);
}

/** @param {Session} session */
function drawPanel(session) {
  const note = !maySend() ? READ_ONLY : session.history.closed ? "This lobby has closed." : "";
  typed("command-fields", HTMLFieldSetElement).disabled = note !== "";
  byId("panel-note").hidden = note === "";
  render(byId("panel-note"), note);
  const buttons = quickActions(session).map(({ label, commands }) =>
    h(
      "button",
      { type: "button", onclick: () => send(session, commands().map((command) => JSON.stringify({ ...command, source: SOURCE }))) },
      label,
    ),
  );
  render(byId("quick"), buttons);
}

/**
 * Writes the chosen template's required fields into the editor.
 * @param {Session} session
 */
function fillIn(session) {
  const fields = templates.find(({ type }) => type === types.value)?.fields ?? [];
  const someone = session.route.player ?? session.moment?.views.roster.players[0]?.id ?? "ana";
  const player = types.value === "join" ? unusedName(session.history) : someone;
  const required = fields.filter((field) => field.required).map(({ name, example }) => [name, name === "player" ? player : example]);
  write({ type: types.value, ...Object.fromEntries(required), source: SOURCE });
  const optional = fields.filter((field) => !field.required).map(({ name }) => h("option", { value: name }, name));
  render(extras, h("option", { value: "" }, "Add a field"), optional);
  extras.value = "";
}

// The text is added to, and not parsed: JavaScript would round a 64-bit player id.
function addField() {
  const field = templates.find(({ type }) => type === types.value)?.fields.find(({ name }) => name === extras.value);
  extras.value = "";
  if (!field || editor.value.includes(`"${field.name}":`)) return;
  editor.value = editor.value.replace(/\s*}\s*$/, () => `, ${member(field.name, field.example)}}`);
}

/** @type {(name: string, value: unknown) => string} */
const member = (name, value) => `"${name}": ${JSON.stringify(value)}`;

/** @param {object} command */
function write(command) {
  editor.value = `{${Object.entries(command).map(([name, value]) => member(name, value)).join(", ")}}`;
}

/**
 * Sends commands in order, up to the first refusal, and returns to the live picture to show what they did.
 * @param {Session} session
 * @param {string[]} commands
 */
async function send(session, commands) {
  showReply(commands.length > 0 ? "Sending…" : "There is nothing to send.");
  try {
    for (const body of commands) {
      const { revision, events = [], duplicate } = await request(lobbyPath(session.route.lobby, "commands"), { body, signal: session.signal });
      showReply(`${duplicate ? "A repeat of" : "Accepted as"} record ${revision}, with ${count(events.length, "event")}.`);
    }
  } catch (error) {
    const { code, message } = Failure.from(error);
    if (!session.signal.aborted) showReply(`${code}: ${message}`, true);
  }
  if (session.signal.aborted) return;
  session.seek(undefined);
  session.refresh();
}

/** @param {string} text */
function showReply(text, refused = false) {
  byId("reply").classList.toggle("failure", refused);
  render(byId("reply"), text);
}
