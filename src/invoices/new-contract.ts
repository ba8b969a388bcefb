import type { InvoiceReader } from "../chain/contracts/invoice.ts";
import type { Db } from "../platform/database/database.ts";
import { OperatorError } from "../platform/operator-error.ts";

/** A switch forgets who has been reminded of what, so it is refused where it looks like a slip. */
export async function checkNewInvoiceContract(
  { db, reader, contractId }: { db: Db; reader: InvoiceReader; contractId: string },
  previousId: string,
  signal: AbortSignal,
): Promise<void> {
  // It throws unless this is an invoice contract.
  await reader.getInvoiceCount(signal);
  if (contractId !== previousId) return;

  const newest = await db
    .selectFrom("invoices")
    .select(["id", "payer", "dueDate"])
    .orderBy("id", "desc")
    .limit(1)
    .executeTakeFirst();
  if (!newest) return;
  const today = (await reader.getInvoice(newest.id, signal))?.invoice;
  if (today?.payer === newest.payer && today.dueDate === newest.dueDate) {
    throw new OperatorError(
      `The invoices are already those of ${contractId}, and the network has not been reset: it ` +
        "still has the newest. Set NOTIFICATIONS_CONTRACT_ID to the new contract, or use --from.",
    );
  }
}
