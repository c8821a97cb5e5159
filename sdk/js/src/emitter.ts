type Listener = (...values: never) => void;

/** Typed events. A listener that throws is reported as an uncaught error, and does not stop the others. */
export class Emitter<Events extends Record<keyof Events, unknown[]>> {
  readonly #listeners = new Map<keyof Events, Set<Listener>>();

  /** Calls the listener on each such event. It returns a function that stops this. */
  on<Name extends keyof Events>(name: Name, listener: (...values: Events[Name]) => void): () => void {
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /** Resolves with the first value of the next such event. */
  next<Name extends keyof Events>(name: Name): Promise<Events[Name][0]> {
    return new Promise((resolve) => {
      const stop = this.on(name, (...values) => {
        stop();
        resolve(values[0]);
      });
    });
  }

  /** @internal */
  emit<Name extends keyof Events>(name: Name, ...values: Events[Name]): void {
    for (const listener of [...(this.#listeners.get(name) ?? [])]) {
      try {
        (listener as (...values: Events[Name]) => void)(...values);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
