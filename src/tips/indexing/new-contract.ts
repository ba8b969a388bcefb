import type { Db } from "../../platform/database/database.ts";
import { OperatorError } from "../../platform/operator-error.ts";
import { ChainReads, type Reader } from "../../payments/chain-reads.ts";

interface Candidate {
  db: Db;
  reader: Reader;
  contractId: string;
  token: string;
}

/** A switch empties every creator's books, so it is refused where it looks like a slip. */
export async function checkNewContract(
  { db, reader, contractId, token }: Candidate,
  previousId: string,
  signal: AbortSignal,
): Promise<void> {
  await new ChainReads(reader, token).checkToken(signal);
  if (contractId !== previousId) return;

  const newest = await db
    .selectFrom("tips")
    .select("txHash")
    .orderBy("eventId", "desc")
    .limit(1)
    .executeTakeFirst();
  if (newest && (await reader.transfersIn(newest.txHash, signal))) {
    throw new OperatorError(
      `The books are already those of ${contractId}, and the network has not been reset: it still ` +
        "has their newest tip. Set TIP_SPLITTER_CONTRACT_ID to the new contract, or use --from.",
    );
  }
}
