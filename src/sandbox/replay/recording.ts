import { scValToNative, xdr } from "@stellar/stellar-sdk";
import { z } from "zod";
import { OperatorError } from "../../platform/operator-error.ts";
import type { RpcEvent } from "../chain/history.ts";

const TOKEN_EVENTS = ["transfer", "mint", "burn", "clawback", "approve", "fee"];
const OWNERSHIP_EVENTS = ["jar_crtd", "jar_xfer", "jar_recov", "jar_rnm", "jar_del"];

export const UNREADABLE_TIP = "unreadable tip";

/** The SDK answers bytes for a string that is not UTF-8. */
const text = z.union([
  z.string(),
  z.instanceof(Uint8Array).transform((b) => Buffer.from(b).toString()),
]);
const tipFields = z.union([
  z.object({ from: z.string(), amount: z.bigint(), message: text, token: z.string().optional() }),
  z
    .tuple([z.string(), z.bigint(), text], z.unknown())
    .transform(([from, amount, message, ...rest]) => ({
      from,
      amount,
      message,
      token: rest.find((item) => typeof item === "string"),
    })),
]);

export interface RecordedTip {
  id: string;
  jarId: string;
  from: string;
  amount: bigint;
  message: string;
  token?: string | undefined;
}

export interface Recording {
  events: RpcEvent[];
  contractId: string;
  /** Undefined when no event names one. */
  token: string | undefined;
  tips: RecordedTip[];
  /** The events that say who owns a jar. */
  ownership: Set<RpcEvent>;
  /** The name of each event that is not a tip. */
  others: string[];
}

/** What the events hold, read without the product's decoder so that a replay can catch it out. */
export function survey(events: RpcEvent[]): Recording {
  const succeeded = events.filter((event) => event.inSuccessfulContractCall !== false);
  const contractId = splitterAmong(succeeded);
  const own = succeeded.filter((event) => event.contractId === contractId);
  const tips = own.flatMap((event) => tipIn(event) ?? []);
  const tipIds = new Set(tips.map(({ id }) => id));
  return {
    events,
    contractId,
    token: tokenOf(tips, succeeded),
    tips,
    ownership: new Set(own.filter((event) => OWNERSHIP_EVENTS.includes(nameOf(event)))),
    others: events.filter(({ id }) => !tipIds.has(id)).map(labelOf),
  };
}

function splitterAmong(events: RpcEvent[]): string {
  const tips = events.filter((event) => nameOf(event) === "tip");
  const telling = tips.length > 0 ? tips : events.filter((e) => !TOKEN_EVENTS.includes(nameOf(e)));
  const [contractId, ...more] = new Set(telling.map((event) => event.contractId));
  if (contractId === undefined) {
    throw new OperatorError(
      "There is nothing to replay: the files hold no event of a tip-splitter.",
    );
  }
  if (more.length > 0) {
    const all = [contractId, ...more].join(", ");
    throw new OperatorError(`Replay one contract at a time. The files hold events of ${all}.`);
  }
  return contractId;
}

/** The first tip's token. An old layout names none, but its transaction moves it. */
function tokenOf([first]: RecordedTip[], events: RpcEvent[]): string | undefined {
  const txHash = events.find(({ id }) => id === first?.id)?.txHash;
  const transfer = events.find((event) => event.txHash === txHash && nameOf(event) === "transfer");
  return first?.token ?? transfer?.contractId;
}

function tipIn(event: RpcEvent): RecordedTip | undefined {
  if (nameOf(event) !== "tip") return undefined;
  const jarId = text.safeParse(decode(event.topic?.[1]));
  const fields = tipFields.safeParse(decode(event.value));
  if (!jarId.success || !fields.success) return undefined;
  return { id: event.id, jarId: jarId.data, ...fields.data };
}

function labelOf(event: RpcEvent): string {
  const name = nameOf(event);
  if (event.inSuccessfulContractCall === false) return `${name} in a failed call`;
  return name === "tip" ? UNREADABLE_TIP : name;
}

function nameOf(event: RpcEvent): string {
  const name = decode(event.topic?.[0]);
  return typeof name === "string" && /^\w+$/.test(name) ? name : "unnamed";
}

function decode(base64 = ""): unknown {
  try {
    return scValToNative(xdr.ScVal.fromXdr(base64, "base64"));
  } catch {
    return undefined;
  }
}
