import pLimit from "p-limit";
import type { TipSplitterReader } from "../../chain/contracts/tip-splitter.ts";
import { startStreamAt } from "../../chain/stream.ts";
import { atomically } from "../../platform/database/database.ts";
import { messageOf } from "../../platform/operator-error.ts";
import { READS_AT_ONCE } from "../../payments/chain-reads.ts";
import { loadJars, noteReading } from "../../payments/jars/mirror.ts";
import { TIP_SPLITTER } from "../../payments/tip-splitter.ts";
import type { ImportContext } from "./context.ts";
import { endOfLedger } from "./same-tip.ts";

const JARS_A_COMMIT = 200;

/**
 * Following resumes where Novatip stopped. A cursor that is here already stays: the ledgers after
 * it may hold changes to jars, and the tips in them are recognized.
 */
export async function importCursor(context: ImportContext, contractId: string): Promise<void> {
  const { source, report } = context;
  const [cursor] = await source.query<{ lastLedger: number }>(
    `select "lastLedger" from "IndexerCursor" where "lastLedger" > 0`,
  );
  const stream = { name: TIP_SPLITTER, contractId };
  await startStreamAt(context, stream, cursor && endOfLedger(cursor.lastLedger));
  if (!cursor)
    report.note("cursor", "Novatip has none, so following begins at INDEXER_START_LEDGER");
}

/**
 * Asks the chain about each claimed jar that the mirror lacks, since most were made before the
 * node's history begins. Returns false if the chain stopped answering; what it said is kept.
 */
export async function readJars(
  { db, report }: ImportContext,
  reader: Pick<TipSplitterReader, "getJar">,
): Promise<boolean> {
  const claimed = db.selectFrom("creators").where("claimedAt", "is not", null);
  const { total } = await claimed
    .select(({ fn }) => fn.countAll<number>().as("total"))
    .executeTakeFirstOrThrow();
  const inTurn = pLimit(READS_AT_ONCE);
  const failing = new AbortController();

  for (let done = 0, after = 0; !failing.signal.aborted;) {
    report.progress("jars on chain", done, total);
    const creators = await claimed
      .select(["id", "book", "wallet", "jarId"])
      .where("book", ">", after)
      .orderBy("book")
      .limit(JARS_A_COMMIT)
      .execute();
    if (creators.length === 0) return true;

    const known = await loadJars(
      db,
      creators.map(({ jarId }) => jarId),
    );
    const unread = creators.filter(({ jarId }) => !known.get(jarId)?.owner);
    const answers = await inTurn.map(unread, async (creator) => {
      if (failing.signal.aborted) return [];
      try {
        return [{ ...creator, jar: await reader.getJar(creator.jarId) }];
      } catch (error) {
        failing.abort(error);
        return [];
      }
    });
    await atomically(db, async (tx) => {
      for (const { id, wallet, jarId, jar } of answers.flat()) {
        if (jar) await noteReading(tx, jarId, jar);
        if (jar?.owner === wallet) continue;
        const finding = jar ? `is owned by ${jar.owner} on chain` : "is not on chain";
        report.note(`creator ${id}`, `its jar ${jarId} ${finding}, so its page takes no tips`);
      }
    });
    done += creators.length;
    after = creators.at(-1)?.book ?? after;
  }
  report.note("chain", `did not answer: ${messageOf(failing.signal.reason)}`);
  return false;
}
