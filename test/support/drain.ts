import { sql } from "kysely";
import { isHeldInOrder } from "../../src/delivery/journal/status.ts";

/** Runs dispatchers until everything that is due has been sent and recorded. */
export async function drain(db, clock, dispatchers) {
  const never = new AbortController().signal;
  for (let rounds = 0; rounds < 2000; rounds++) {
    const { rows } = await sql`
      select from deliveries
      where (state = 'ready' and (leased_until > now()) is not true and not ${isHeldInOrder})
         or (state = 'waiting' and due_at <= ${clock()})
      limit 1`.execute(db);
    if (rows.length === 0) return;
    for (const dispatcher of dispatchers) {
      await dispatcher.runOnce(never);
      await dispatcher.finish();
    }
  }
  throw new Error("The deliveries never came to rest.");
}

/** Leases run on the database's clock, which no test can move. This is as if their time had passed. */
export async function endLeases(db) {
  await sql`update deliveries set leased_until = now() where leased_until > now()`.execute(db);
}
