// The grid of viewers by players. It is a canvas, since 100 players make 10,000 gates.

/** @import { Moment } from "./types.js" */
/** @import { Session } from "./session.js" */
import { byId, h, render, typed } from "./dom.js";
import { clamp, number } from "./format.js";
import { fit, surface, teamColor } from "./paint.js";
import { memberNames } from "./teams.js";

/** @type {Record<string, {name: string, meaning: string}>} */
const STATES = {
  c: { name: "closed", meaning: "the UI is not ready for this player, and nothing waits" },
  o: { name: "open", meaning: "the UI is ready for this player, and nothing has been sent" },
  h: { name: "held", meaning: "a team change waits for the viewer's ui_ready" },
  r: { name: "released", meaning: "the viewer has been sent this player's team" },
};

/** @type {Record<string, [number, number]>} */
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

const LABELLED_CELL = 12;

const canvas = typed("gates", HTMLCanvasElement);

/** @typedef {{cell: number, left: number, top: number}} Layout */
/** @typedef {{row: number, column: number}} Place */

/**
 * Returns the function that draws a moment's gates.
 * @param {Session} session
 */
export function startGates(session) {
  /** @type {Layout} */
  let layout = { cell: 1, left: 0, top: 0 };
  /** @type {Place | undefined} */
  let pointed;
  const draw = () => {
    const { moment } = session;
    if (!moment) return;
    if (pointed && !moment.gates.rows[pointed.row]?.[pointed.column]) pointed = undefined;
    byId("gates-card").toggleAttribute("data-wide", moment.views.roster.players.length > 16);
    byId("gates-frame").hidden = !moment.gates.rows[0];
    drawLegend(moment);
    layout = paint(moment, pointed?.row ?? moment.gates.viewers.indexOf(session.route.player ?? ""), pointed);
    render(byId("gates-readout"), readout(moment, pointed));
  };
  /** @param {Place | undefined} place */
  const point = (place) => {
    if (place?.row === pointed?.row && place?.column === pointed?.column) return;
    pointed = place;
    draw();
  };
  const selectViewer = () => pointed && session.select(session.moment?.gates.viewers[pointed.row]);
  canvas.onpointermove = canvas.onpointerdown = ({ offsetX, offsetY }) =>
    point({ row: Math.floor((offsetY - layout.top) / layout.cell), column: Math.floor((offsetX - layout.left) / layout.cell) });
  canvas.onpointerleave = (event) => event.pointerType === "mouse" && point(undefined);
  canvas.onblur = () => point(undefined);
  canvas.onclick = selectViewer;
  canvas.onkeydown = (event) => {
    const rows = session.moment?.gates.rows ?? [];
    const move = MOVES[event.key];
    if (event.key === "Enter") selectViewer();
    if (!move || !rows[0]) return;
    event.preventDefault();
    const { row, column } = pointed ? { row: pointed.row + move[0], column: pointed.column + move[1] } : { row: 0, column: 0 };
    point({ row: clamp(row, 0, rows.length - 1), column: clamp(column, 0, rows[0].length - 1) });
  };
  addEventListener("resize", draw, { signal: session.signal });
  return draw;
}

/** @param {Moment} moment */
function drawLegend({ gates }) {
  const all = gates.rows.join("");
  const items = Object.entries(STATES).map(([letter, { name, meaning }]) =>
    h("li", { title: meaning, "data-gate": name }, h("i"), `${name} `, h("b", {}, number(all.split(letter).length - 1))),
  );
  render(byId("gates-legend"), items);
}

/**
 * @param {Moment} moment
 * @param {Place | undefined} place
 */
function readout({ gates, views: { roster } }, place) {
  if (!gates.rows[0]) return "There are no gates: that takes a player, and a connected member with a UI.";
  if (!place) return "Each row is a viewer, and each column a player. Point at a gate to read it.";
  const { name, meaning } = STATES[gates.rows[place.row][place.column]];
  const viewer = memberNames(roster).get(gates.viewers[place.row]);
  return [h("bdi", {}, viewer), " about ", h("bdi", {}, roster.players[place.column].name), ": ", h("b", {}, name), `; ${meaning}.`];
}

/**
 * @param {Moment} moment
 * @param {number} marked the row to shade, or -1
 * @param {Place | undefined} pointed
 * @returns {Layout}
 */
function paint(moment, marked, pointed) {
  const { rows } = moment.gates;
  const { players } = moment.views.roster;
  const room = byId("gates-frame").clientWidth;
  const labelled = (room - 116) / players.length >= LABELLED_CELL;
  const [left, top, right] = labelled ? [84, 58, 32] : [0, 8, 0];
  const cell = clamp(Math.floor((room - left - right) / Math.max(1, players.length)), 3, players.length > 6 ? 20 : 26);
  const layout = { cell, left, top };
  const width = left + cell * players.length;
  const { pen, color } = surface(canvas, width + right, top + cell * rows.length + 1);
  pen.fillStyle = color("chosen");
  if (marked >= 0) pen.fillRect(0, top + marked * cell, width, cell);
  players.forEach(({ team }, column) => {
    pen.fillStyle = teamColor(team);
    pen.fillRect(left + column * cell + 1, top - 5, cell - (labelled ? 2 : 1), 3);
  });
  for (const [letter, { name }] of Object.entries(STATES)) {
    pen.fillStyle = pen.strokeStyle = color(`gate-${name}`);
    rows.forEach((gates, row) => {
      for (let column = gates.indexOf(letter); column >= 0; column = gates.indexOf(letter, column + 1)) {
        paintGate(pen, name, left + column * cell, top + row * cell, cell);
      }
    });
  }
  pen.fillStyle = pen.strokeStyle = color("quiet");
  if (labelled) paintLabels(pen, moment, layout);
  pen.strokeStyle = color("ink");
  if (pointed) pen.strokeRect(left + pointed.column * cell + 0.5, top + pointed.row * cell + 0.5, cell - 1, cell - 1);
  return layout;
}

/**
 * Each state has a shape as well as a colour: a dot, a ring, two bars, a block.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} state
 * @param {number} x
 * @param {number} y
 * @param {number} cell
 */
function paintGate(pen, state, x, y, cell) {
  const inset = cell < LABELLED_CELL ? 1 : Math.round(cell / 7);
  const size = cell < LABELLED_CELL ? cell - 1 : cell - 2 * inset;
  const [left, top] = [x + inset, y + inset];
  const third = Math.max(1, Math.round(size / 3));
  if (state === "closed") {
    pen.fillRect(left + (size - 2) / 2, top + (size - 2) / 2, 2, 2);
  } else if (state === "held") {
    pen.fillRect(left + inset / 2, top, third, size);
    pen.fillRect(left + size - third - inset / 2, top, third, size);
  } else if (cell < LABELLED_CELL) {
    if (state === "open") pen.strokeRect(left + 0.5, top + 0.5, size - 1, size - 1);
    else pen.fillRect(left, top, size, size);
  } else {
    pen.beginPath();
    pen.roundRect(left + 0.5, top + 0.5, size - 1, size - 1, 3);
    pen.stroke();
    if (state === "released") pen.fill();
  }
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Moment} moment
 * @param {Layout} layout
 */
function paintLabels(pen, { gates, views: { roster } }, { cell, left, top }) {
  const names = memberNames(roster);
  roster.players.forEach(({ name }, column) => {
    pen.save();
    pen.translate(left + (column + 0.4) * cell, top - 11);
    pen.rotate(-Math.PI / 3.4);
    pen.fillText(fit(pen, name, 54), 0, 0);
    pen.restore();
  });
  pen.textAlign = "right";
  gates.viewers.forEach((id, row) => pen.fillText(fit(pen, names.get(id) ?? id, left - 10), left - 8, top + (row + 0.5) * cell));
}
