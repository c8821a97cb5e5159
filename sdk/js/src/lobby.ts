import type { Connection } from "./connection.js";
import { Emitter } from "./emitter.js";
import { hasCode, meansNoSeat } from "./error.js";
import { newId } from "./frames.js";
import type { CommandReply } from "./generated/calls.js";
import type { AssignServerCommand, ChooseCommand, Command } from "./generated/commands.js";
import type { DraftView, GameServer, MatchView, Notification, Player } from "./generated/views.js";
import type { Outbox } from "./outbox.js";
import { raiseChanges, type LobbyState } from "./state.js";

export interface LobbyEvents {
  /** The state has changed. It follows the events below that say how. */
  change: [state: LobbyState];
  playerJoined: [player: Player];
  playerLeft: [player: Player];
  teamChanged: [player: Player];
  pickChanged: [player: Player];
  readyChanged: [player: Player];
  stageChanged: [match: MatchView];
  turnStarted: [draft: DraftView];
  serverAssigned: [server: GameServer];
  travelled: [map: string | null];
  notification: [notification: Notification];
  relayed: [data: unknown, from: string];
  /** The lobby no longer wants the server that claimed it here. */
  released: [];
  /** The last event. `reason` is a leave's or a close's, `taken_over`, `seat_lost` or `client_closed`. */
  left: [reason: string, note?: string];
}

export type Recipient = "all" | "team" | { player: string };

export type ServerOffer = Pick<AssignServerCommand, "server" | "address" | "data">;

/** What a lobby needs of its client. */
interface Session {
  connection: Connection;
  outbox: Outbox;
  uiReady: boolean;
  forget(): void;
}

const ignore = () => {};

/** A lobby that the client has joined or watches. It stays current until its `left` event. */
export class Lobby extends Emitter<LobbyEvents> {
  readonly #session: Session;
  #state: LobbyState;
  #revision: number;
  #hasLeft = false;
  #server?: string;
  #beats?: ReturnType<typeof setInterval>;

  /** @internal */
  constructor(readonly id: string, session: Session, state: LobbyState, revision: number) {
    super();
    this.#session = session;
    this.#state = state;
    this.#revision = revision;
  }

  get state(): LobbyState {
    return this.#state;
  }

  get revision(): number {
    return this.#revision;
  }

  /** The client's own player. A spectator or a server has none. */
  get me(): Player | undefined {
    return this.#state.roster.players.find(({ id }) => id === this.#session.connection.player);
  }

  /** Seconds until the present turn, stage, countdown or start timer ends, on the service's clock. Null if none runs. */
  get secondsLeft(): number | null {
    const { match, countdown } = this.#state;
    const deadline = countdown.deadline ?? match.deadline ?? countdown.starts_at;
    return deadline ? Math.max(0, (Date.parse(deadline) - this.#session.connection.now()) / 1000) : null;
  }

  /** Whole seconds until players spawn, rounded up; 0 once the match has started; otherwise -1. */
  get spawnDelay(): number {
    const { phase, deadline } = this.#state.countdown;
    if (phase === "started") return 0;
    return deadline ? Math.ceil(this.secondsLeft ?? 0) : -1;
  }

  /** The colour in which the client's player sees another. */
  colorOf(player: Player): string {
    const { roster, lobby } = this.#state;
    const freeForAll = lobby.settings.single_team && roster.friendly_fire;
    return player.id === this.me?.id || (this.#onMyTeam(player) && !freeForAll) ? roster.own_color : roster.enemy_color;
  }

  /** Whether the client's player can damage another. */
  canDamage(player: Player): boolean {
    return player.id !== this.me?.id && (!this.#onMyTeam(player) || this.#state.roster.friendly_fire);
  }

  /** Sends a command, which runs once however often the connection is lost. The state shows it before this resolves. */
  send(command: Command): Promise<CommandReply> {
    const filled = { server: this.#server, ...command, id: command.id ?? newId() };
    return this.#session.outbox.request({ op: "cmd", lobby: this.id, command: filled });
  }

  /** Makes a choice in the draft's present turn. Without one it passes a ban; with `lock: false` it only hovers. */
  choose(choice?: string, more: Pick<ChooseCommand, "lock" | "items" | "cosmetics"> = {}): Promise<CommandReply> {
    return this.send({ type: "choose", turn: this.#state.draft.turn ?? 0, choice, ...more });
  }

  /** Says that the player has loaded the match. */
  loaded(): Promise<CommandReply> {
    return this.send({ type: "loaded", attempt: this.#state.match.attempt });
  }

  /** Passes up to 4 KiB of JSON to members. It is not stored, and not sent again after a lost connection. */
  async relay(to: Recipient, data: unknown): Promise<void> {
    await this.#session.outbox.request({ op: "relay", lobby: this.id, to, data }, "once");
  }

  /** A player gives up their seat. A server stops watching. */
  async leave(): Promise<void> {
    const { connection, outbox } = this.#session;
    try {
      await (connection.player === null ? outbox.request({ op: "unwatch", lobby: this.id }) : this.send({ type: "leave" }));
    } catch (error) {
      if (!meansNoSeat(error)) throw error;
    }
    this.end("left");
  }

  /**
   * Makes a dedicated server the lobby's. The SDK then beats until the `released` event, and names the server
   * in every command, so that a server which was replaced cannot end the next one's match.
   */
  async claim(offer: ServerOffer): Promise<void> {
    await this.send({ type: "assign_server", attempt: this.#state.match.attempt, ...offer });
    this.#server = offer.server;
    const body = { lobby: this.id, server: offer.server };
    const beat = () => this.#session.outbox.request({ op: "call", call: "servers.beat", body }, "once").catch(ignore);
    const timeoutSeconds = this.#state.lobby.settings.server_timeout || 30;
    clearInterval(this.#beats);
    this.#beats = setInterval(() => this.#session.connection.status === "connected" && void beat(), (timeoutSeconds * 1000) / 3);
    this.#checkRelease();
  }

  /** @internal */
  update(state: LobbyState, revision: number): void {
    const old = this.#state;
    this.#state = state;
    this.#revision = revision;
    if (state === old) return;
    raiseChanges(this, old, state);
    if (state.lobby.epoch !== old.lobby.epoch) this.announceUi();
    this.#checkRelease();
  }

  /** @internal Takes the seat, or the watch, over to the present socket. */
  resume(after: number | undefined): void {
    const { connection, outbox } = this.#session;
    const rejoin = { type: "join", returning: true, id: newId() };
    const frame = connection.player === null ? ({ op: "watch", after } as const) : ({ op: "cmd", command: rejoin } as const);
    outbox.request({ ...frame, lobby: this.id }, "resume").then(
      () => this.announceUi(),
      (error) => hasCode(error, "disconnected", "closed") || this.end(hasCode(error, "lobby_closed") ? "closed" : "seat_lost"),
    );
  }

  /** @internal Releases the player's notifications. A refusal means that there is no UI, or a later travel. */
  announceUi(): void {
    const { uiReady, connection } = this.#session;
    if (!uiReady || connection.player === null || this.#hasLeft) return;
    this.send({ type: "ui_ready", epoch: this.#state.lobby.epoch }).catch(ignore);
  }

  /** @internal */
  end(reason: string, note?: string): void {
    if (this.#hasLeft) return;
    this.#hasLeft = true;
    this.#session.forget();
    this.#checkRelease();
    this.emit("left", reason, note);
  }

  #checkRelease(): void {
    if (this.#beats === undefined || (!this.#hasLeft && this.#state.match.server?.id === this.#server)) return;
    clearInterval(this.#beats);
    this.#beats = undefined;
    this.emit("released");
  }

  #onMyTeam(player: Player): boolean {
    return player.team >= 0 && player.team === this.me?.team;
  }
}
