import { sql } from "kysely";

/** Runs dispatchers until everything that is due has been sent and recorded. */
export async function drain(db, clock, dispatchers) {
  const never = new AbortController().signal;
  for (let rounds = 0; rounds < 2000; rounds++) {
    const { rows } = await sql`
      select from deliveries
      where (state = 'ready' and (leased_until > ${clock()}) is not true)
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
