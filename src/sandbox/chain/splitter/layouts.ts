import type { xdr } from "@stellar/stellar-sdk";
import {
  address,
  bool,
  type EventBody,
  i128,
  none,
  string,
  struct,
  u32,
  u64,
  u128,
  vec,
} from "../sc-values.ts";
import { type Generation, isAtLeast } from "./generation.ts";
import type { Share, Split } from "./shares.ts";

export interface Jar {
  readonly owner: string;
  readonly splits: Split[];
}

export interface Terms {
  readonly supporter: string;
  readonly jarId: string;
  readonly amount: bigint;
  readonly periodLedgers: number;
  readonly message: string | Uint8Array;
}

export interface Schedule extends Terms {
  readonly nextDueLedger: number;
  readonly jarUid: number;
}

export interface PaidTip {
  jarId: string;
  from: string;
  token: string;
  amount: bigint;
  message: string | Uint8Array;
  fee: bigint;
  shares: Share[];
  seq: bigint;
}

export function tipPaid(generation: Generation, tip: PaidTip): EventBody {
  return jarEvent("tip", tip.jarId, tipData(generation, tip));
}

function tipData(generation: Generation, tip: PaidTip): xdr.ScVal {
  const from = address(tip.from);
  const amount = i128(tip.amount);
  const message = string(tip.message);
  if (!isAtLeast(generation, "C")) return vec([from, amount, message]);

  const row = ({ to, moved, held }: Share) =>
    vec([address(to), i128(moved), ...(generation === "C" ? [] : [bool(held)])]);
  const breakdown = vec(tip.shares.map(row));
  if (generation === "C") return vec([from, amount, message, breakdown]);

  const token = address(tip.token);
  const fields = { from, amount, message, breakdown, token, seq: u64(tip.seq), reference: none() };
  return generation === "v2" ? struct(fields) : versioned({ ...fields, fee: i128(tip.fee) });
}

export function heldWithdrawn(
  generation: Generation,
  { recipient, amount, token }: { recipient: string; amount: bigint; token: string },
): EventBody {
  const fields = { amount: i128(amount), token: address(token), version: u32(2) };
  const data = generation === "latest" ? struct(fields) : fields.amount;
  return { name: "withdraw", topics: [address(recipient)], data };
}

export function jarCreated(generation: Generation, jarId: string, owner: string): EventBody {
  const fields = { owner: address(owner) };
  if (generation === "latest") return jarEvent("jar_crtd", jarId, versioned(fields));
  return jarEvent("jar_crtd", jarId, generation === "v2" ? struct(fields) : fields.owner);
}

export function splitsUpdated(generation: Generation, jarId: string, splits: Split[]): EventBody {
  const count = u32(splits.length);
  if (generation === "latest") {
    return jarEvent("splits", jarId, versioned({ count, splits: splitList(splits) }));
  }
  return jarEvent("splits", jarId, generation === "v2" ? struct({ count }) : count);
}

export function jarTransferred(
  generation: Generation,
  jarId: string,
  { previousOwner, newOwner }: { previousOwner: string; newOwner: string },
): EventBody {
  const previous = address(previousOwner);
  const next = address(newOwner);
  if (generation === "latest") {
    return jarEvent("jar_xfer", jarId, versioned({ previous_owner: previous, new_owner: next }));
  }
  return jarEvent("jar_xfer", jarId, generation === "B" ? next : vec([previous, next]));
}

export function jarRenamed(generation: Generation, jarId: string, newJarId: string): EventBody {
  const previous = string(jarId);
  const next = string(newJarId);
  return generation === "latest"
    ? jarEvent("jar_rnm", jarId, versioned({ jar_id: previous, new_jar_id: next }))
    : { name: "jar_rnm", topics: [], data: vec([previous, next]) };
}

export function jarDeleted(jarId: string): EventBody {
  return jarEvent("jar_del", jarId, versioned({ jar_id: string(jarId) }));
}

/** What `get_jar` returns. */
export function jarView(generation: Generation, { owner, splits }: Jar): xdr.ScVal {
  return struct({
    owner: address(owner),
    splits: splitList(splits),
    ...(isAtLeast(generation, "v2") && { locked: bool(false) }),
    ...(generation === "latest" && { paused: bool(false) }),
  });
}

export function scheduleCreated(generation: Generation, id: bigint, schedule: Schedule): EventBody {
  const supporter = address(schedule.supporter);
  if (generation !== "latest") return { name: "recr_add", topics: [supporter], data: u128(id) };
  return {
    name: "recr_add",
    topics: [supporter, string(schedule.jarId)],
    data: versioned({ id: u128(id), ...scheduleTerms(schedule) }),
  };
}

export function scheduleUpdated(id: bigint, { supporter, amount, message }: Schedule): EventBody {
  const data = versioned({ id: u128(id), amount: i128(amount), message: string(message) });
  return { name: "recr_upd", topics: [address(supporter)], data };
}

export function scheduleCancelled(
  generation: Generation,
  id: bigint,
  { supporter, cancelledBy }: { supporter: string; cancelledBy: string },
): EventBody {
  const data = generation === "latest" ? vec([u128(id), address(cancelledBy)]) : u128(id);
  return { name: "recr_del", topics: [address(supporter)], data };
}

/** What `get_recurring` returns. */
export function scheduleView(schedule: Schedule): xdr.ScVal {
  const { supporter, message } = schedule;
  return struct({
    supporter: address(supporter),
    message: string(message),
    ...scheduleTerms(schedule),
  });
}

function scheduleTerms(schedule: Schedule): Record<string, xdr.ScVal> {
  return {
    jar_id: string(schedule.jarId),
    amount: i128(schedule.amount),
    period_ledgers: u32(schedule.periodLedgers),
    next_due_ledger: u32(schedule.nextDueLedger),
  };
}

function splitList(splits: Split[]): xdr.ScVal {
  return vec(splits.map(({ to, bps }) => struct({ to: address(to), bps: u32(bps) })));
}

function versioned(fields: Record<string, xdr.ScVal>): xdr.ScVal {
  return struct({ ...fields, version: u32(1) });
}

function jarEvent(name: string, jarId: string, data: xdr.ScVal): EventBody {
  return { name, topics: [string(jarId)], data };
}
