import type { Channel } from "./channel.ts";
import type { Claim, ClaimRequest } from "./journal/claim.ts";

export type Room = Pick<
  ClaimRequest,
  "limit" | "failingLimit" | "perEndpoint" | "perFailingEndpoint"
>;

/** The last slots go out one per endpoint, so a few endpoints that begin to hang cannot take all. */
const RESERVED_SHARE = 1 / 4;
/** What endpoints that are known to be failing may hold between them. */
const FAILING_SHARE = 1 / 4;
const SLOTS_PER_FAILING_ENDPOINT = 2;

/** Shares a channel's sends in flight fairly between endpoints. */
export class Slots {
  readonly #channel: Channel;
  #taken = 0;
  #takenByFailing = 0;

  constructor(channel: Channel) {
    this.#channel = channel;
  }

  /** What the next claim may take. */
  room(): Room {
    const { slots, slotsPerEndpoint } = this.#channel;
    const unreserved = Math.ceil(slots * (1 - RESERVED_SHARE)) - this.#taken;
    const perEndpoint = unreserved > 0 ? slotsPerEndpoint : 1;
    return {
      limit: unreserved > 0 ? unreserved : slots - this.#taken,
      failingLimit: Math.ceil(slots * FAILING_SHARE) - this.#takenByFailing,
      perEndpoint,
      perFailingEndpoint: Math.min(perEndpoint, SLOTS_PER_FAILING_ENDPOINT),
    };
  }

  take(claim: Claim): void {
    this.#taken += 1;
    if (claim.failing) this.#takenByFailing += 1;
  }

  release(claim: Claim): void {
    this.#taken -= 1;
    if (claim.failing) this.#takenByFailing -= 1;
  }
}
