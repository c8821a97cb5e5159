// All that a game server needs on top of a NATS client: retry with the same id, and subscribe before getting.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type NatsConnection, RequestError, TimeoutError } from "@nats-io/transport-node";

const attemptMs = 2_000;
const patienceMs = 30_000;
const refreshMs = 5_000;

type Reply<Fields> = ({ ok: true } & Fields) | { ok: false; error: { code: string; message: string } };

interface Snapshot<View> {
  revision: number;
  view: View;
}

export interface Notification {
  revision: number;
  seq: number;
  player: string;
  team: number;
  is_local: boolean;
}

/** An answer that is not a success: a code to branch on, and a sentence fit for a player. */
export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** Makes a player id one token of a subject. */
function escape(id: string): string {
  return id.replace(/[^A-Za-z0-9_-]+/g, (text) => Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "%$&"));
}

export class Lobby {
  constructor(
    private readonly nats: NatsConnection,
    readonly id: string,
  ) {}

  /** Gives a command its id once, so that however often it is sent, it runs once. */
  send(type: string, fields: object = {}): Promise<{ revision: number }> {
    return this.request(`muster.cmd.${this.id}`, { id: randomUUID(), source: "typescript-example", type, ...fields });
  }

  get<View>(view: string, options: object = {}): Promise<Snapshot<View>> {
    return this.request(`muster.get.${this.id}.${view}`, options);
  }

  /** Yields a view now, and then each newer one. */
  async *watch<View extends { as_of?: string }>(name: string): AsyncGenerator<View> {
    let held: Snapshot<View> | undefined;
    for await (const published of this.listen<Snapshot<View>>(`muster.view.${this.id}.${name}`)) {
      const next = published ?? (await this.get<View>(name));
      // A countdown's ticks share a revision, and go by as_of.
      const later = Date.parse(next.view.as_of ?? "") > Date.parse(held?.view.as_of ?? "");
      if (!held || next.revision > held.revision || (next.revision === held.revision && later)) {
        held = next;
        yield next.view;
      }
    }
  }

  /** Yields each notification of a member once. After a gap in seq, the view has all that is needed. */
  async *notifications(player: string): AsyncGenerator<Notification> {
    let last = { revision: 0, seq: 0 };
    for await (const published of this.listen<Notification>(`muster.notify.${this.id}.${escape(player)}`)) {
      const released =
        published?.seq === last.seq + 1
          ? [published]
          : (await this.get<{ released: Notification[] }>("notifications", { player })).view.released;
      for (const next of released) {
        if (next.revision > last.revision || (next.revision === last.revision && next.seq > last.seq)) {
          last = next;
          yield next;
        }
      }
    }
  }

  /** Yields what is published, and undefined when it is time to get: at first, and after each silence. */
  private async *listen<Message>(subject: string): AsyncGenerator<Message | undefined> {
    const subscription = this.nats.subscribe(subject);
    const messages = subscription[Symbol.asyncIterator]();
    try {
      yield undefined;
      for (let pending = messages.next(); ; ) {
        const next = await Promise.race([pending, sleep(refreshMs, undefined, { ref: false })]);
        if (next?.done) return;
        if (next) pending = messages.next();
        yield next?.value.json<Message>();
      }
    } finally {
      subscription.unsubscribe();
    }
  }

  /** Sends the same body until there is an answer, for longer than a failover takes. */
  private async request<Fields>(subject: string, body: object): Promise<Fields> {
    for (const limit = Date.now() + patienceMs; Date.now() < limit; await sleep(100)) {
      let reply: Reply<Fields>;
      try {
        reply = (await this.nats.request(subject, JSON.stringify(body), { timeout: attemptMs })).json();
      } catch (error) {
        if (error instanceof TimeoutError || error instanceof RequestError) continue;
        throw error;
      }
      if (reply.ok) return reply;
      if (!["unavailable", "overloaded"].includes(reply.error.code)) throw new Refusal(reply.error.code, reply.error.message);
    }
    throw new Refusal("unavailable", `no answer on ${subject}`);
  }
}
