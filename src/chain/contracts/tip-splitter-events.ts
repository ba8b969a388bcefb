import { type ChainEvent, type EventPosition, positionOf } from "../chain-event.ts";
import {
  asAddress,
  asAmount,
  asBoolean,
  asList,
  asMap,
  asText,
  type Field,
  isAddress,
  field,
  asCount,
} from "../sc-fields.ts";
import { decodeScVal, type ScValue } from "../sc-val.ts";
import { asJarId } from "./jar-id.ts";

export interface Split {
  to: string;
  bps: number;
}

export interface Share {
  to: string;
  moved: bigint;
  /** The share went to escrow, because its recipient could not receive the token. */
  held: boolean;
}

export interface TipEvent extends EventPosition {
  kind: "tip";
  jarId: string;
  from: string;
  amount: bigint;
  message: string;
  /** Absent where the contract has one token only. */
  token?: string;
  fee: bigint;
  breakdown?: Share[];
}

export type JarEvent = EventPosition & { jarId: string } & (
    | { kind: "jar-created"; owner: string }
    | { kind: "splits-changed"; splits?: Split[] }
    | { kind: "jar-transferred"; previousOwner?: string; newOwner: string }
    | { kind: "jar-renamed"; newJarId: string }
    | { kind: "jar-deleted" }
  );

export type TipSplitterEvent = TipEvent | JarEvent;

type Decoder = (position: EventPosition, jarTopic: Field, data: ScValue) => TipSplitterEvent;

// Layouts are told apart by shape: one version number covers several builds, and an upgrade swaps
// the code under the same contract id.
const decoders = new Map<ScValue, Decoder>([
  ["tip", tip],
  ["jar_crtd", jarCreated],
  ["splits", splitsChanged],
  ["jar_xfer", jarTransferred],
  ["jar_recov", jarTransferred],
  ["jar_rnm", jarRenamed],
  ["jar_del", jarDeleted],
]);

/** Returns undefined for an event that we do not follow, and throws for a malformed one. */
export function decodeTipSplitterEvent(event: ChainEvent): TipSplitterEvent | undefined {
  const [name, jar] = event.topic ?? [];
  const decode = name === undefined ? undefined : decoders.get(decodeScVal(name));
  if (!decode) return undefined;
  const jarTopic = jar === undefined ? undefined : decodeScVal(jar);
  return decode(positionOf(event), jarTopic, decodeScVal(event.value));
}

function tip({ id, ledger, closedAt, txHash }: EventPosition, jar: Field, data: ScValue): TipEvent {
  const breakdown = field(data, "breakdown", 3);
  // What follows the breakdown in a tuple has no fixed order, but only the token is an address.
  const token = Array.isArray(data) ? data.slice(4).find(isAddress) : field(data, "token", 4);
  const fee = data instanceof Map ? data.get("fee") : undefined;
  return {
    kind: "tip",
    id,
    ledger,
    closedAt,
    txHash,
    jarId: asJarId(jar, "jar_id"),
    from: asAddress(field(data, "from", 0), "from"),
    amount: asAmount(field(data, "amount", 1), "amount"),
    message: asText(field(data, "message", 2), "message"),
    token: token === undefined ? undefined : asAddress(token, "token"),
    fee: asAmount(fee ?? 0n, "fee"),
    breakdown: breakdown === undefined ? undefined : asList(breakdown, "breakdown").map(asShare),
  };
}

function asShare(row: ScValue): Share {
  const [to, moved, held = false] = asList(row, "a breakdown row");
  return {
    to: asAddress(to, "to"),
    moved: asAmount(moved, "moved"),
    held: asBoolean(held, "held"),
  };
}

function jarCreated(position: EventPosition, jar: Field, data: ScValue): JarEvent {
  const owner = asAddress(field(data, "owner", 0), "owner");
  return { kind: "jar-created", ...position, jarId: asJarId(jar, "jar_id"), owner };
}

function splitsChanged(position: EventPosition, jar: Field, data: ScValue): JarEvent {
  asCount(field(data, "count", 0), "count");
  const listed = field(data, "splits", 1);
  const splits = listed === undefined ? undefined : asSplits(listed);
  return { kind: "splits-changed", ...position, jarId: asJarId(jar, "jar_id"), splits };
}

export function asSplits(value: Field): Split[] {
  return asList(value, "splits").map((item) => {
    const split = asMap(item, "a split");
    return { to: asAddress(split.get("to"), "to"), bps: asCount(split.get("bps"), "bps") };
  });
}

function jarTransferred(position: EventPosition, jar: Field, data: ScValue): JarEvent {
  const moved = { kind: "jar-transferred", ...position, jarId: asJarId(jar, "jar_id") } as const;
  if (isAddress(data)) return { ...moved, newOwner: data };
  // Counted from the end, since a recovery also names the admin, first.
  const owners = Array.isArray(data) ? data.slice(-2) : data;
  return {
    ...moved,
    previousOwner: asAddress(field(owners, "previous_owner", 0), "previous_owner"),
    newOwner: asAddress(field(owners, "new_owner", 1), "new_owner"),
  };
}

function jarRenamed(position: EventPosition, jar: Field, data: ScValue): JarEvent {
  return {
    kind: "jar-renamed",
    ...position,
    jarId: asJarId(jar ?? field(data, "jar_id", 0), "jar_id"),
    newJarId: asJarId(field(data, "new_jar_id", 1), "new_jar_id"),
  };
}

function jarDeleted(position: EventPosition, jar: Field, data: ScValue): JarEvent {
  const jarId = asJarId(jar ?? field(data, "jar_id", 0), "jar_id");
  return { kind: "jar-deleted", ...position, jarId };
}
