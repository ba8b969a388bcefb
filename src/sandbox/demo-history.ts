import { randomInt } from "node:crypto";
import { DAY } from "../platform/clock.ts";
import { anybody, type Cast, JAR_ID } from "./cast.ts";
import { LEDGER_INTERVAL } from "./chain/local-chain.ts";
import { someTip } from "./demo-tips.ts";
import type { Network } from "./stage.ts";

/** Longer than a month, since a schedule is a membership only from its first collection. */
export const HISTORY = 33 * DAY;

const CHANCES_A_DAY = 5;
const MEMBERS = [
  { amount: 100_000_000n, days: 30, message: "Monthly, for as long as you play" },
  { amount: 20_000_000n, days: 7, message: "A little every week" },
];
/** Enough for years of moved time. */
const MEMBER_FUNDS = 100_000_000_000n;

/** Plays the creator's past weeks of tips and memberships, and so passes `HISTORY` of time. */
export function writeHistory({ chain, splitter, cast }: Network & { cast: Cast }): void {
  const schedules = MEMBERS.map(({ days, ...terms }) => {
    const supporter = anybody();
    const { tokenContract, contractId: spender } = splitter;
    tokenContract.mint(supporter, MEMBER_FUNDS);
    tokenContract.approve({ from: supporter, spender, amount: MEMBER_FUNDS });
    const periodLedgers = (days * DAY) / LEDGER_INTERVAL;
    return splitter.createRecurring({ ...terms, supporter, jarId: JAR_ID, periodLedgers }).id;
  });

  const step = DAY / CHANCES_A_DAY;
  for (let passed = 0; passed < HISTORY; passed += step) {
    if (randomInt(2) === 0) splitter.tip(someTip(cast));
    for (const id of schedules) {
      if (splitter.schedule(id).nextDueLedger <= chain.openLedger) splitter.collectRecurring(id);
    }
    chain.passTime(step);
  }
}
