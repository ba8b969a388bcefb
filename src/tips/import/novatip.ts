import { sql } from "kysely";
import type { TipSplitterReader } from "../../chain/contracts/tip-splitter.ts";
import type { Db } from "../../platform/database/database.ts";
import { OperatorError } from "../../platform/operator-error.ts";
import { importCursor, readJars } from "./chain.ts";
import type { ImportContext } from "./context.ts";
import { importCreators } from "./creators.ts";
import { reportLeftovers } from "./leftovers.ts";
import { importNotifications } from "./notifications.ts";
import { importSlugHolds } from "./slug-holds.ts";
import { importTips } from "./tips.ts";
import { compareTotals, type Comparison } from "./totals.ts";
import { importWebhooks } from "./webhooks.ts";

export interface Outcome extends Comparison {
  jarsWereRead: boolean;
}

/** Each batch commits by itself and skips what is there, so a run that was cut short can be repeated. */
export async function importNovatip(
  context: ImportContext,
  { contractId, reader }: { contractId: string; reader: Pick<TipSplitterReader, "getJar"> },
): Promise<Outcome> {
  await refuseAfterSwitch(context.db);
  // First, so that a server started after half an import does not announce Novatip's tips again.
  await importCursor(context, contractId);
  const withoutSplits = await importCreators(context);
  await importSlugHolds(context);
  await importWebhooks(context);
  await importTips(context, withoutSplits);
  await importNotifications(context);
  await sql`analyze`.execute(context.db);
  await reportLeftovers(context);
  const comparison = await compareTotals(context);
  // The chain may take long, and an open snapshot keeps Novatip's database from vacuuming.
  await context.source.close();
  return { ...comparison, jarsWereRead: await readJars(context, reader) };
}

async function refuseAfterSwitch(db: Db): Promise<void> {
  const { rows } = await sql`
    select where exists (select from past_tips) and exists (select from imported_rows)`.execute(db);
  if (rows.length === 0) return;
  throw new OperatorError(
    "The contract was switched after an earlier import, so Novatip's tips would go into the new " +
      "contract's books. Nothing was changed.",
  );
}
