// One lobby being looked at: its timeline, the chosen moment, and the requests that keep both up to date.

/** @import { Moment, Route, TimelinePage } from "./types.js" */
import { Failure, request, withQuery } from "./api.js";
import { clamp } from "./format.js";
import { History } from "./history.js";
import { coalesce, pause } from "./pacing.js";
import { remember } from "./route.js";
import { follow } from "./stream.js";

const NEWS_GAP_MS = 100;
const RETRY_MS = 1500;

/** Fires "history", "cursor", "moment" and "link" when that part changes. */
export class Session extends EventTarget {
  history = new History();
  /** @type {Moment | undefined} the last one fetched, which trails the cursor while scrubbing */
  moment;
  /** When the moment arrived, by performance.now. */
  fetchedAt = 0;
  /** @type {Failure | undefined} why the last request failed */
  failure;
  streaming = true;

  /**
   * @param {Route & {lobby: string}} route
   * @param {AbortSignal} signal ends the session
   */
  constructor(route, signal) {
    super();
    this.route = route;
    this.signal = signal;
  }

  get cursor() {
    return this.route.at ?? this.history.last;
  }

  /** Whether the picture moves on with the lobby. */
  get live() {
    return !this.route.file && !this.history.closed && this.route.at === undefined;
  }

  /** Fetches the timeline and the first moment, then follows a live lobby. It throws if the lobby cannot be shown. */
  async open() {
    await this.#extend();
    if (this.route.at) this.route.at = Math.min(this.route.at, this.history.last);
    await this.#fetchMoment();
    if (this.route.file || this.history.closed) return;
    const following = new AbortController();
    this.addEventListener("history", () => this.history.closed && following.abort());
    follow(this.route.lobby, AbortSignal.any([this.signal, following.signal]), (connected) => {
      if (connected !== this.streaming) {
        this.streaming = connected;
        this.#fire("link");
      }
      this.refresh();
    });
  }

  /** @param {number | undefined} revision undefined for the newest, whichever that becomes */
  seek(revision) {
    const at = revision === undefined ? undefined : clamp(revision, 1, this.history.last);
    if (at !== this.route.at) this.#move({ at });
  }

  /** @param {string | undefined} player the selected one again selects nobody */
  select(player) {
    this.#move({ player: player === this.route.player ? undefined : player });
  }

  /** Fetches any newer records. */
  refresh = coalesce(async () => {
    await this.#attempt(() => this.#extend(), this.refresh);
    if (this.route.at === undefined) await this.#show();
    await pause(NEWS_GAP_MS, this.signal);
  });

  /** @type {() => Promise<void>} */
  #show = coalesce(() => this.#attempt(() => this.#fetchMoment(), this.#show));

  /** @param {Route} change */
  #move(change) {
    Object.assign(this.route, change);
    remember(this.route);
    this.#fire("cursor");
    this.#show();
  }

  /**
   * @param {() => Promise<void>} task
   * @param {() => void} retry
   */
  async #attempt(task, retry) {
    if (this.signal.aborted) return;
    this.failure = await task().then(() => undefined, Failure.from);
    this.#fire("link");
    if (!this.failure?.passing) return;
    await pause(RETRY_MS, this.signal);
    retry();
  }

  async #extend() {
    const before = this.history;
    const known = before.last;
    let history = before;
    for (let more = true; more; ) {
      /** @type {TimelinePage} */
      const page = await this.#ask("timeline", { after: history.last });
      // An id can come round again, as when a demo restarts.
      const reborn = history.last > 0 && Date.parse(page.created_at) !== Date.parse(history.entries[0].at);
      if (reborn) history = new History();
      else page.entries.forEach((entry) => history.add(entry));
      more = reborn || page.more;
    }
    this.history = history;
    if (history !== before) this.seek(undefined);
    if (history !== before || history.last !== known) this.#fire("history");
  }

  async #fetchMoment() {
    this.moment = await this.#ask("moment", { at: this.cursor, player: this.route.player, live: this.live ? "1" : undefined });
    this.fetchedAt = performance.now();
    this.#fire("moment");
  }

  /**
   * @param {string} path
   * @param {Record<string, string | number | undefined>} fields
   */
  #ask(path, fields) {
    const { lobby, file } = this.route;
    return request(withQuery(`console/api/${path}`, { lobby, file, ...fields }), { signal: this.signal });
  }

  /** @param {string} type */
  #fire(type) {
    if (!this.signal.aborted) this.dispatchEvent(new Event(type));
  }
}
