import type { Connection } from "./connection.js";
import { MusterError } from "./error.js";
import type { Reply, RequestFrame } from "./frames.js";

const MAX_FRAME_BYTES = 64 * 1024;
const RETRY_PAUSE = 500;

/**
 * How a request is delivered.
 * - `reliable`: sent again, unchanged, until it is answered or its time runs out.
 * - `once`: fails if the socket is lost.
 * - `resume`: restores a lobby on a new socket. It goes first at the next flush, has no time limit, and fails if
 *   the socket is lost.
 */
export type Delivery = "reliable" | "once" | "resume";

interface Request {
  ref: number;
  text: string;
  lobby?: string;
  delivery: Delivery;
  state: "waiting" | "sent" | "paused";
  timers: ReturnType<typeof setTimeout>[];
  resolve(reply: unknown): void;
  reject(error: MusterError): void;
}

/** The unanswered requests. Those about one lobby go one at a time, so that a retry cannot change their order. */
export class Outbox {
  readonly #connection: Connection;
  readonly #timeout: number;
  #requests: Request[] = [];
  #lastRef = 0;

  constructor(connection: Connection, timeout: number) {
    this.#connection = connection;
    this.#timeout = timeout;
  }

  request<T>(frame: RequestFrame, delivery: Delivery = "reliable"): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#connection.status === "closed") throw closed();
      const ref = ++this.#lastRef;
      const text = JSON.stringify({ ...frame, ref });
      // The service would end the socket, and each new socket would send the frame again.
      if (new TextEncoder().encode(text).length > MAX_FRAME_BYTES) throw new MusterError("too_large", "A request may have 64 KiB.");

      const request: Request = { ref, text, lobby: frame.lobby, delivery, state: "waiting", timers: [], resolve, reject };
      if (delivery === "resume") {
        this.#requests.unshift(request);
        return;
      }
      this.#requests.push(request);
      request.timers.push(setTimeout(() => this.#expire(request), this.#timeout));
      this.flush();
    });
  }

  /** Sends each request whose turn it is. */
  flush(): void {
    if (this.#connection.status !== "connected") return;
    const busy = new Set<string>();
    for (const request of this.#requests) {
      if (request.lobby !== undefined) {
        if (busy.has(request.lobby)) continue;
        busy.add(request.lobby);
      }
      if (request.state !== "waiting") continue;
      request.state = "sent";
      this.#connection.send(request.text);
    }
  }

  answer(reply: Reply): void {
    const request = this.#requests.find(({ ref }) => ref === reply.ref);
    if (!request) return;
    const { error } = reply;
    if (error && mayRetry(request.delivery, error.code)) return this.#pause(request);
    this.#remove(request);
    if (error) request.reject(new MusterError(error.code, error.message, error.details));
    else request.resolve(reply);
    this.flush();
  }

  socketLost(): void {
    for (const request of this.#requests) {
      if (request.delivery === "reliable") {
        request.state = "waiting";
      } else {
        this.#remove(request);
        request.reject(new MusterError("disconnected", "The connection was lost."));
      }
    }
  }

  close(error = closed()): void {
    for (const request of this.#requests) {
      this.#remove(request);
      request.reject(error);
    }
  }

  #pause(request: Request): void {
    request.state = "paused";
    const again = () => {
      if (request.state === "paused") request.state = "waiting";
      this.flush();
    };
    request.timers.push(setTimeout(again, RETRY_PAUSE * (0.5 + Math.random())));
  }

  #expire(request: Request): void {
    this.#remove(request);
    request.reject(new MusterError("timeout", "The service did not answer in time."));
    this.flush();
  }

  #remove(request: Request): void {
    request.timers.forEach(clearTimeout);
    this.#requests = this.#requests.filter((other) => other !== request);
  }
}

function mayRetry(delivery: Delivery, code: string): boolean {
  if (code === "unavailable" || code === "overloaded") return delivery !== "once";
  return delivery === "resume" && (code === "rate_limited" || code === "storage_full");
}

function closed(): MusterError {
  return new MusterError("closed", "The client has been closed.");
}
