import { StrKey, xdr } from "@stellar/stellar-sdk/base";
import { z } from "zod";
import { SECOND } from "../../platform/clock.ts";
import { type ChainEvent, eventId } from "../chain-event.ts";
import type { Rpc } from "../rpc.ts";

const transactionSchema = z.discriminatedUnion("status", [
  z.object({ status: z.literal("NOT_FOUND"), latestLedger: z.int32() }),
  z.object({
    status: z.enum(["SUCCESS", "FAILED"]),
    latestLedger: z.int32(),
    ledger: z.int32(),
    createdAt: z.coerce.number().int(),
    applicationOrder: z.int32(),
    events: z.object({ contractEventsXdr: z.array(z.array(z.string())).default([]) }),
  }),
]);

/** What every contract emitted in the transaction. Undefined once the node has dropped it. */
export async function eventsIn(
  rpc: Rpc,
  txHash: string,
  signal?: AbortSignal,
): Promise<ChainEvent[] | undefined> {
  const found = await rpc.askCurrent("getTransaction", { hash: txHash }, transactionSchema, signal);
  if (found.status === "NOT_FOUND") return undefined;
  const { ledger, applicationOrder } = found;
  const ledgerClosedAt = new Date(found.createdAt * SECOND).toISOString();
  return found.events.contractEventsXdr.flatMap((events, operation) =>
    events.map((encoded, index) => {
      const { contractId, body } = xdr.ContractEvent.fromXdr(encoded, "base64");
      return {
        id: eventId(ledger, applicationOrder, operation, index),
        ledger,
        ledgerClosedAt,
        txHash,
        contractId: contractId ? StrKey.encodeContract(contractId.value) : "",
        topic: body.v0.topics.map((topic) => topic.toXdr("base64")),
        value: body.v0.data.toXdr("base64"),
      };
    }),
  );
}
