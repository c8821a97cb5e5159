import { MusterError } from "./error.js";
import type { Frame, Welcome } from "./frames.js";
import { route, type Options, type Socket } from "./options.js";

export type Status = "connecting" | "connected" | "reconnecting" | "closed";

const FIRST_RETRY = 250;
const LONGEST_RETRY = 5_000;
const SOONEST_RENEWAL = 1_000;
const LATEST_RENEWAL = 86_400_000;

type Timer = ReturnType<typeof setTimeout>;

interface Owner {
  /** Hears of each new status. `error` is why the client closed, unless the game closed it. */
  status(status: Status, error?: MusterError): void;
  frame(frame: Frame): void;
}

/** Keeps one socket open and logged in: it reconnects, renews the token and follows the service's clock. */
export class Connection {
  status: Status = "connecting";
  player: string | null = null;

  readonly #options: Required<Options>;
  readonly #owner: Owner;
  #socket?: Socket;
  #failures = 0;
  #token?: string;
  #tokenAccepted = false;
  /** A sentence on why the game gave no token when it was last asked. Empty if it gave one. */
  #tokenProblem = "";
  #expiresAt = 0;
  #helloAt = 0;
  #clockOffset = 0;
  #silence?: Timer;
  #retry?: Timer;
  #renewal?: Timer;
  readonly #giveUp: Timer;

  constructor(options: Required<Options>, owner: Owner) {
    this.#options = options;
    this.#owner = owner;
    const late = () => new MusterError("timeout", `Could not connect to ${options.url}.${this.#tokenProblem}`);
    this.#giveUp = setTimeout(() => this.close(late()), options.timeout);
    queueMicrotask(() => void this.#open());
  }

  /** The service's time, in milliseconds since 1970. */
  now(): number {
    return performance.now() + this.#clockOffset;
  }

  send(text: string): void {
    this.#socket?.send(text);
  }

  /** Gives up the present socket, and opens another after a pause that grows with each failure. */
  reconnect(): void {
    if (this.status === "closed") return;
    this.#discardSocket();
    const pause = Math.min(LONGEST_RETRY, FIRST_RETRY * 2 ** this.#failures++);
    this.#retry = setTimeout(() => void this.#open(), pause * (0.5 + Math.random() / 2));
    if (this.status === "connected") this.#become("reconnecting");
  }

  close(error?: MusterError): void {
    if (this.status === "closed") return;
    this.#discardSocket();
    clearTimeout(this.#giveUp);
    this.#become("closed", error);
  }

  #become(status: Status, error?: MusterError): void {
    this.status = status;
    this.#owner.status(status, error);
  }

  #discardSocket(): void {
    const socket = this.#socket;
    for (const timer of [this.#silence, this.#retry, this.#renewal]) clearTimeout(timer);
    this.#socket = this.#renewal = undefined;
    socket?.close();
  }

  async #open(): Promise<void> {
    try {
      if (this.#token === undefined) this.#useToken(await this.#askForToken());
      this.#tokenProblem = "";
    } catch (error) {
      this.#tokenProblem = ` Getting a token failed: ${error instanceof Error ? error.message : String(error)}`;
      return this.reconnect();
    }
    if (this.status === "closed") return;
    try {
      this.#listen(new this.#options.WebSocket(route(this.#options.url, "/v1/socket").replace(/^http/i, "ws")));
    } catch (error) {
      this.close(new MusterError("closed", `Cannot open a socket to ${this.#options.url}: ${String(error)}`));
    }
  }

  #listen(socket: Socket): void {
    this.#socket = socket;
    const lost = () => this.#socket === socket && this.reconnect();
    socket.addEventListener("open", () => this.#socket === socket && this.#hello());
    socket.addEventListener("message", ({ data }) => this.#socket === socket && this.#receive(String(data)));
    socket.addEventListener("close", lost);
    socket.addEventListener("error", lost);
    this.#watchSilence();
  }

  /** A page cannot see pings, so a quiet socket is tested with a `hello`, which the service always answers. */
  #watchSilence(): void {
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => {
      this.#silence = setTimeout(() => this.reconnect(), this.#options.heartbeat);
      if (this.status === "connected") this.#hello();
    }, this.#options.heartbeat);
  }

  #hello(): void {
    this.#helloAt = performance.now();
    this.send(JSON.stringify({ op: "hello", token: this.#token }));
  }

  #receive(text: string): void {
    this.#watchSilence();
    try {
      const frame = JSON.parse(text) as Frame;
      if (frame.op === "welcome") this.#welcome(frame);
      else if (frame.op === "bye") this.#bye(new MusterError(frame.code, frame.message));
      else this.#owner.frame(frame);
    } catch {
      this.reconnect(); // A new socket brings whole states, in place of whatever could not be read.
    }
  }

  #welcome({ player, now, expires_at }: Welcome): void {
    this.#clockOffset = Date.parse(now) - (this.#helloAt + performance.now()) / 2;
    this.player = player ?? null;
    this.#tokenAccepted = true;
    this.#failures = 0;
    this.#expiresAt = expires_at ? Date.parse(expires_at) : 0;
    this.#planRenewal();
    clearTimeout(this.#giveUp);
    if (this.status !== "connected") this.#become("connected");
  }

  #bye(error: MusterError): void {
    if (error.code === "unauthorized" || error.code === "token_expired") {
      if (!this.#tokenAccepted) return this.close(error);
      this.#token = undefined;
    }
    this.reconnect();
  }

  #planRenewal(): void {
    if (this.#renewal !== undefined || this.#expiresAt === 0) return;
    const pause = Math.max(SOONEST_RENEWAL, Math.min(LATEST_RENEWAL, (this.#expiresAt - this.now()) / 2));
    this.#renewal = setTimeout(() => void this.#renew(), pause);
  }

  async #renew(): Promise<void> {
    const socket = this.#socket;
    const token = await this.#askForToken().catch(() => undefined);
    if (this.#socket !== socket) return;
    this.#renewal = undefined;
    if (token === undefined) return this.#planRenewal();
    this.#useToken(token);
    this.#hello();
  }

  async #askForToken(): Promise<string> {
    const { token } = this.#options;
    return typeof token === "string" ? token : token();
  }

  #useToken(token: string): void {
    this.#token = token;
    this.#tokenAccepted = false;
  }
}
