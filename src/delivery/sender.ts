import { SECOND, type Clock } from "../platform/clock.ts";
import type { Channel } from "./channel.ts";
import type { Courier } from "./courier.ts";
import type { Claim, Sendable } from "./journal/claim.ts";
import { handBack, stepAfterAttempt } from "./journal/next-step.ts";
import type { Result } from "./journal/settle.ts";
import { Pacer } from "./pacer.ts";
import type { ProviderState } from "./provider-state.ts";

export interface SenderParts {
  clock: Clock;
  courier: Courier;
  channel: Channel;
  retrySchedule: (product: string) => readonly number[];
}

/** After a longer stall, a send might outlast its lease, and another worker would repeat it. */
const START_WITHIN = 15 * SECOND;

/** Turns each claim into exactly one result: by an attempt, unless it has become too late for one. */
export class Sender {
  readonly #parts: SenderParts;
  readonly #provider: ProviderState;
  readonly #end: (result: Result) => void;
  readonly #pacer = new Pacer<Sendable>((burst) => this.#start(burst));
  /** Failing endpoints seldom answer quickly, so no other send stands in line behind theirs. */
  readonly #failingPacer = new Pacer<Sendable>((burst) => this.#start(burst));

  constructor(parts: SenderParts, provider: ProviderState, onResult: (result: Result) => void) {
    this.#parts = parts;
    this.#provider = provider;
    this.#end = onResult;
  }

  /** How many have not started, leaving out those of failing endpoints. */
  get waiting(): number {
    return this.#pacer.waiting;
  }

  add(claim: Sendable): void {
    (claim.failing ? this.#failingPacer : this.#pacer).add(claim);
  }

  /** Resolves once every claim has its result. */
  async idle(): Promise<void> {
    await Promise.all([this.#pacer.idle(), this.#failingPacer.idle()]);
  }

  #start(burst: Sendable[]): Promise<void>[] {
    const start = this.#parts.clock();
    return burst.map((claim) => this.#send(claim, start));
  }

  async #send(claim: Sendable, start: Date): Promise<void> {
    const { courier, channel, retrySchedule, clock } = this.#parts;
    const isLate = start.getTime() - claim.claimedAt.getTime() > START_WITHIN;
    const instead = isLate ? handBack(start) : this.#provider.stepInsteadOfSending(start);
    if (instead) {
      this.#end({ claim, step: instead });
      return;
    }

    const attempt = await courier.attempt(channel, claim.destination, claim, start);
    // The claim lives on until its result is recorded, and the payload is most of its size.
    claim.payload = "";
    const { verdict } = attempt;
    const now = clock();
    const spared = this.#provider.hear(attempt, now);
    const schedule = retrySchedule(claim.destination.product);
    const step = spared ?? stepAfterAttempt(claim, verdict, schedule, now);
    this.#end({ claim, attempt: spared ? undefined : attempt, step });
    if (verdict.kind === "slow-down" || verdict.kind === "gone") this.#withdraw(claim, now);
  }

  /** The endpoint's sends that have not started. Their next claim sees what it has asked for. */
  #withdraw({ endpointId }: Claim, now: Date): void {
    for (const pacer of [this.#pacer, this.#failingPacer]) {
      const claims = pacer.withdraw((claim) => claim.endpointId === endpointId);
      for (const claim of claims) this.#end({ claim, step: handBack(now) });
    }
  }
}
