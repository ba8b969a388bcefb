import { pause } from "../app/pause.ts";
import { savedStore, store, type Store } from "../app/store.ts";
import { Arrivals, positionOf, type Progress } from "./arrivals.ts";
import type { OverlayOptions } from "./options.ts";
import { type Alert, enqueue, nextIn, type Queue, without } from "./queue.ts";

/** After a longer break it is another stream, which should not open with the last one's alerts. */
const LONGEST_BREAK_MS = 10 * 60_000;

interface Saved {
  at: number;
  queue: Queue;
  progress: Progress;
}

/** Plays a creator's tips one after another, each once, also across reloads. */
export class Player {
  /** `turn` tells two alerts of the same look apart. */
  readonly onAir = store<{ alert: Alert; turn: number }>();
  readonly arrivals: Arrivals;
  readonly #seconds: number;
  readonly #saved: Store<Saved>;
  #queue: Queue;
  #isPlaying = false;
  #turns = 0;

  constructor(slug: string, { minimum, seconds }: OverlayOptions) {
    this.#seconds = seconds;
    this.#saved = savedStore<Saved>(`overlay.${slug}${location.search}`);
    const saved = this.#saved.get();
    const resumed = saved && Date.now() - saved.at < LONGEST_BREAK_MS ? saved : undefined;
    this.#queue = resumed?.queue ?? [];
    this.arrivals = new Arrivals(slug, resumed?.progress ?? { heard: [] }, {
      onTip: (tip) => {
        const amount = BigInt(tip.amountRaw);
        if (amount > 0n && amount >= minimum) this.add({ ...tip, kind: "tip" });
      },
      onHidden: (id) => this.#withdraw(id),
    });
  }

  add(alert: Alert): void {
    this.#queue = enqueue(this.#queue, alert);
    void this.#play();
  }

  /** Returns whether the link names a creator. */
  async catchUp(): Promise<boolean> {
    const alerts = [...this.#queue, this.onAir.get()?.alert];
    const positions = alerts.flatMap((alert) => (alert?.kind === "tip" ? [positionOf(alert)] : []));
    const isKnown = await this.arrivals.catchUp(positions.sort()[0]);
    this.#save();
    void this.#play();
    return isKnown;
  }

  async #play(): Promise<void> {
    if (this.#isPlaying) return;
    this.#isPlaying = true;
    while (this.#queue.length > 0) {
      // A message may have been hidden while no socket was there to say so.
      await this.catchUp();
      const alert = nextIn(this.#queue);
      this.#queue = without(this.#queue, alert);
      this.#save();
      this.onAir.set(alert && { alert, turn: this.#turns++ });
      await pause(this.#seconds * 1000);
      this.onAir.set(undefined);
    }
    this.#isPlaying = false;
  }

  #withdraw(id: string): void {
    const hide = (alert: Alert) =>
      alert.kind === "tip" && alert.id === id ? { ...alert, message: "" } : alert;
    this.#queue = this.#queue.map(hide);
    const onAir = this.onAir.get();
    if (onAir) this.onAir.set({ ...onAir, alert: hide(onAir.alert) });
  }

  /** Both parts together, so that whatever came later is found in the list again after a reload. */
  #save(): void {
    this.#saved.set({ at: Date.now(), queue: this.#queue, progress: this.arrivals.progress });
  }
}
