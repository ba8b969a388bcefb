import { MINUTE, SECOND } from "../../../src/platform/clock.ts";
import type { Kill } from "../faults.ts";
import type { ChainTip } from "../truth.ts";
import type { World } from "../world.ts";
import type { Bill } from "./billing.ts";

export interface Stall {
  work: string;
  kill: Kill;
  /** Infinite if it never resumed. */
  duration: number;
}

/** The receiver notices a broken connection this soon after the kill, even on a busy machine. */
const NOTICED_WITHIN = SECOND;

/** How long each kind of work stood still after each kill of a worker, as seen from outside. */
export function stallsAfter({ receivers }: World, kills: Kill[], tips: ChainTip[], bills: Bill[]) {
  const indexed = tips.map(({ id, at }) => ({
    since: at,
    doneAt: receivers.events.get(id)?.arrivals[0].at ?? Infinity,
  }));
  const collectedAt = bills.flatMap(({ payments }) => payments.slice(1).map(({ at }) => at));
  const cutOff = [...receivers.events.values()].flatMap(({ arrivals }) =>
    arrivals
      .slice(0, -1)
      .map((arrival, index) => ({ ...arrival, againAt: arrivals[index + 1].at }))
      .filter(({ conduct, isAnswered }) => conduct === "accept" && !isAnswered),
  );
  const earliest = (times: number[]) => times.reduce((a, b) => Math.min(a, b), Infinity);

  return kills
    .filter(({ member }) => member.role !== "api")
    .flatMap((kill): Stall[] => {
      const noticedAt = kill.at + NOTICED_WITHIN;
      const itsSends = cutOff.filter(({ endedAt }) => kill.at <= endedAt && endedAt <= noticedAt);
      const resumedAt = {
        indexing: earliest(indexed.filter(({ since }) => since > kill.at).map((tip) => tip.doneAt)),
        // A transaction that was sent before the kill lands after it.
        collecting: earliest(collectedAt.filter((at) => at > noticedAt)),
        sending: Math.max(kill.at, ...itsSends.map(({ againAt }) => againAt)),
      };
      return Object.entries(resumedAt).map(([work, at]) => ({
        work,
        kill,
        duration: at - kill.at,
      }));
    });
}

/** The minute runs only while a worker is up, so a machine that is slow to start one fails nothing. */
export function* resumedInTime({ fleet }: World, stalls: Stall[]) {
  for (const { work, kill, duration } of stalls) {
    const cause = `${kill.member.name} was killed at ${new Date(kill.at).toISOString()}`;
    const excused = fleet.timeWithoutWorker(kill.at, kill.at + duration);
    if (duration - excused > MINUTE)
      yield `${work} stood still for ${duration / SECOND} s after ${cause}`;
  }
}
