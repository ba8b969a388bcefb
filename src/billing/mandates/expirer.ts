import { sql } from "kysely";
import { jarKey } from "../../payments/tip-splitter.ts";
import { SECOND } from "../../platform/clock.ts";
import type { Job } from "../../platform/loop.ts";
import type { BillingContext } from "../context.ts";
import { coverage } from "../progress.ts";
import { changeMandates } from "./batch.ts";

const BATCH = 500;
const IDLE_WAIT = 2 * SECOND;

/** Expires mandates by the chain's time, so that nothing which was paid in time expires unread. */
export class MandateExpirer implements Job {
  readonly name = "mandate expirer";
  readonly #context: BillingContext;

  constructor(context: BillingContext) {
    this.#context = context;
  }

  async runOnce(): Promise<number> {
    const { db } = this.#context;
    const { readUntil: at, gapFoundAt, waiting } = await coverage(db);
    if (!at) return IDLE_WAIT;

    // Those that wait for a gap are left out here too, or they would fill every batch.
    // And while a jar's events are set aside, the payment may be among them.
    const overdue = (limit: number) => sql`
      select id from mandates where expires_at < ${at}
        and (status = 'pending' and created_at <= ${gapFoundAt}) is not true
        and ${jarKey("")} || jar_id <> all(${waiting}::text[])
      order by expires_at limit ${limit}`;
    if ((await overdue(1).execute(db)).rows.length === 0) return IDLE_WAIT;
    await changeMandates(this.#context, async (batch, tx) => {
      for (const { id } of await batch.load(tx, overdue(BATCH))) {
        batch.apply(id, { kind: "time", at, gapFoundAt });
      }
    });
    return 0;
  }
}
