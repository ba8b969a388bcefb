import type { Clock } from "../../platform/clock.ts";

export type MovableClock = Clock & { advance: (milliseconds: number) => void };

/** A clock that runs with real time and can be pushed ahead. */
export function movableClock(): MovableClock {
  let offset = 0;
  return Object.assign(() => new Date(Date.now() + offset), {
    advance(milliseconds: number) {
      offset += milliseconds;
    },
  });
}
