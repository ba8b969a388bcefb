import { sql } from "kysely";
import { publish } from "../../src/delivery/events.ts";

export const ADMIN_TOKEN = "the-token-of-the-operator";

/** Publishes `count` events to a creator, and answers their ids. */
export async function announce(app, creator, count = 1, type = "tip.received") {
  const events = Array.from({ length: count }, () => {
    const id = crypto.randomUUID();
    const tip = { from: "G", amountRaw: "1", message: id, ledger: 1, timestamp: "", txHash: "" };
    return { id, type, recipient: creator.id, payload: JSON.stringify(tip) };
  });
  await app.db.transaction().execute((tx) => publish(tx, "tips", events, app.clock()));
  return events.map(({ id }) => id);
}

/** Ends every delivery that is ready, as the dispatcher would, without sending it. */
export function settleReady(app, state: string, reason: string | null = null) {
  return sql`
    update deliveries set state = ${state}, reason = ${reason}, settled_at = ${app.clock()}
    where state = 'ready'`.execute(app.db);
}

/** Spends both attempts of a schedule of `1m`. */
export async function exhaust(app) {
  await app.deliver();
  app.clock.advance(2 * 60_000);
  await app.deliver();
}

export const answering =
  (status: number, body = "") =>
  (_request, response) =>
    response.writeHead(status).end(body);
