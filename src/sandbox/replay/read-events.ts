import { readFile } from "node:fs/promises";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { contractId } from "../../platform/config/values.ts";
import { messageOf, OperatorError } from "../../platform/operator-error.ts";
import { EVENT_ID, positionOf } from "../chain/event-id.ts";
import type { RpcEvent } from "../chain/history.ts";

const savedEvent = z
  .object({
    id: z.string().regex(EVENT_ID, "must be an event id: 19 digits, a dash and 10 digits"),
    type: z.string().default("contract"),
    ledger: z.coerce.number().pipe(z.int32().min(3)),
    ledgerClosedAt: z.iso.datetime({
      offset: true,
      error: "must be a time such as 2026-01-31T12:00:00Z",
    }),
    contractId,
    txHash: z.hash("sha256", { error: "must be 64 hex characters" }).toLowerCase(),
    transactionIndex: z.uint32().optional(),
    operationIndex: z.uint32().optional(),
    inSuccessfulContractCall: z.boolean().optional(),
    topic: z.array(z.string()).optional(),
    value: z.string('must be base64 XDR; save events without xdrFormat "json"'),
  })
  .refine(({ id, ledger }) => !EVENT_ID.test(id) || positionOf(id).ledger === ledger, {
    path: ["ledger"],
    error: "is not the ledger that the event's id names",
  });

const anyList = z.array(z.unknown());
const result = z.object({ events: anyList }).transform(({ events }) => events);
const savedList = z.union([anyList, result, z.object({ result }).transform((r) => r.result)]);

/** The events of all the files, once each, oldest first. */
export async function readEvents(files: string[]): Promise<RpcEvent[]> {
  const seen = new Map<string, { event: RpcEvent; file: string }>();
  for (const file of files) {
    const events = await eventsIn(file).catch((error: unknown) => {
      throw new OperatorError(`Cannot replay ${file}: ${messageOf(error)}`);
    });
    for (const event of events) {
      const first = seen.get(event.id) ?? { event, file };
      if (!isDeepStrictEqual(substance(first.event), substance(event))) {
        throw new OperatorError(
          `Cannot replay ${file}: its event ${event.id} differs from the one in ${first.file}.`,
        );
      }
      seen.set(event.id, first);
    }
  }
  return [...seen.values()].map(({ event }) => event).sort((a, b) => (a.id < b.id ? -1 : 1));
}

async function eventsIn(file: string): Promise<RpcEvent[]> {
  const list = savedList.safeParse(parseJson(new TextDecoder().decode(await readFile(file))));
  if (!list.success) {
    throw new Error('it must hold {"events": […]}, {"result": {"events": […]}} or a bare array.');
  }
  return list.data.map((item, index) => {
    const event = savedEvent.safeParse(item);
    if (event.success) return event.data;
    const problems = event.error.issues.map(({ path, message }) => [...path, message].join(": "));
    throw new Error(`event ${index + 1}: ${problems.join("; ")}`);
  });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error(`it is not JSON in UTF-8 (${messageOf(cause).replace(/\s+/g, " ")})`, {
      cause,
    });
  }
}

/** Nodes of different versions add different fields to the same event. */
function substance({ contractId, txHash, topic, value }: RpcEvent): unknown[] {
  return [contractId, txHash, topic, value];
}
