import { existsSync, readFileSync } from "node:fs";
import { Keypair, nativeToScVal, TransactionBuilder, xdr } from "@stellar/stellar-sdk";
import { describe, expect, it } from "vitest";
import { decodeRecurringEvent, RecurringReader } from "../../src/chain/contracts/recurring.ts";
import { TokenReader } from "../../src/chain/contracts/token.ts";
import { callIn } from "../../src/chain/transactions/records.ts";
import { DAY } from "../../src/platform/clock.ts";
import { ALICE, BOB, CAROL, TOKEN } from "./values.ts";
import { catchUp, connect, useWorlds } from "./world.ts";

const createWorld = useWorlds();
const terms = { jarId: "@alice", amount: 100n, periodLedgers: 10 };

async function start(options = {}) {
  const world = await createWorld(options);
  const { chain, splitter, node } = world;
  const token = splitter.tokenContract;
  const access = { rpc: connect([node.url]), passphrase: chain.passphrase };
  const closed = (hash) => {
    chain.closeLedger();
    return chain.history.transaction(hash);
  };
  token.mint(BOB, 1000n);
  return {
    ...{ ...world, token, access, closed },
    reader: new RecurringReader({ ...access, contractId: splitter.contractId }),
    tokenReader: new TokenReader({ ...access, contractId: splitter.token }),
    decoded: (hash) => closed(hash).events.map(decodeRecurringEvent),
    subscribe() {
      token.approve({
        from: BOB,
        spender: splitter.contractId,
        amount: 500n,
        liveUntilLedger: 1e6,
      });
      return splitter.createRecurring({ ...terms, supporter: BOB, message: "ref" });
    },
  };
}

describe("recurring events", () => {
  it("tell of a schedule's creation, change and end", async () => {
    const { splitter, decoded, subscribe } = await start();
    const { id, hash } = subscribe();
    const schedule = { scheduleId: 1n, supporter: BOB };
    expect(decoded(hash)).toMatchObject([
      {
        kind: "schedule-created",
        ...schedule,
        txHash: hash,
        terms: { ...terms, nextDueLedger: 1011 },
      },
    ]);
    expect(decoded(splitter.updateRecurring(id, { amount: 7n }))).toMatchObject([
      { kind: "schedule-updated", ...schedule, amount: 7n, message: "ref" },
    ]);
    expect(decoded(splitter.cancelRecurring(id, ALICE))).toMatchObject([
      { kind: "schedule-cancelled", ...schedule },
    ]);
    expect(decoded(splitter.tip({ from: BOB, ...terms }))).toEqual([undefined, undefined]);
  });

  it("hold only the id in older builds", async () => {
    const { splitter, decoded, subscribe } = await start({ generation: "v2" });
    const { id, hash } = subscribe();
    expect(decoded(hash)).toMatchObject([{ scheduleId: id, supporter: BOB, terms: undefined }]);
    expect(decoded(splitter.cancelRecurring(id))).toMatchObject([
      { kind: "schedule-cancelled", scheduleId: id, supporter: BOB },
    ]);
  });

  it("name the field that is malformed", async () => {
    const { closed, subscribe } = await start();
    const [event] = closed(subscribe().hash).events;
    const value = xdr.ScVal.scvBool(true).toXdr("base64");
    expect(() => decodeRecurringEvent({ ...event, value })).toThrow("id is not");
    expect(() => decodeRecurringEvent({ ...event, topic: [event.topic[0]] })).toThrow("supporter");
  });

  const recording = "../shared/data/tip-events/recurring-cancelled.json";
  it.skipIf(!existsSync(recording))("are read as the real contract emitted them", () => {
    const [event] = JSON.parse(readFileSync(recording, "utf8")).events;
    const decoded = decodeRecurringEvent(event);
    expect(decoded).toMatchObject({ kind: "schedule-cancelled", scheduleId: 1n });
  });

  it("leave a follower of tips with only the tips, and no gap after a month's jump", async () => {
    const { chain, splitter, follower, messages, lines, subscribe } = await start();
    const following = follower();
    await catchUp(following);
    const { id } = subscribe();
    chain.skipLedgers(10);
    splitter.collectRecurring(id);
    chain.passTime(30 * DAY);
    splitter.collectRecurring(id);
    splitter.cancelRecurring(id);
    chain.closeLedger();
    await catchUp(following);
    expect(await messages()).toEqual(["ref", "ref"]);
    expect(JSON.stringify(lines)).not.toMatch(/gap|decod/i);
  });
});

describe("reading", () => {
  it.each([
    ["B", false],
    ["v2", true],
    ["latest", true],
  ])("knows whether generation %s has recurring tips", async (generation, expected) => {
    expect(await (await start({ generation })).reader.isSupported()).toBe(expected);
  });

  it("does not take a missing contract for an old one", async () => {
    const reader = new RecurringReader({ ...(await start()).access, contractId: TOKEN });
    await expect(reader.isSupported()).rejects.toThrow("Error(Storage, MissingValue)");
  });

  it("gives a schedule, archived or not, until it is cancelled", async () => {
    const { chain, splitter, reader, subscribe } = await start();
    const { id } = subscribe();
    chain.closeLedger();
    splitter.archiveSchedule(id);
    const schedule = {
      ...terms,
      supporter: BOB,
      message: "ref",
      nextDueLedger: 1011,
      ledger: 1001,
    };
    expect(await reader.getSchedule(id)).toEqual(schedule);
    splitter.cancelRecurring(id);
    expect(await reader.getSchedule(id)).toBeUndefined();
  });

  it("tells a collection from a tip that looks the same", async () => {
    const { chain, splitter, token, reader, closed, subscribe } = await start();
    subscribe();
    const { id } = subscribe();
    chain.skipLedgers(10);
    const originOf = (hash) => reader.originOf(closed(hash).hash);
    expect(await originOf(splitter.collectRecurring(id))).toEqual({
      kind: "collection",
      scheduleId: 2n,
    });
    expect(await originOf(splitter.tip({ from: BOB, ...terms }))).toEqual({ kind: "plain-tip" });
    expect(await originOf(token.transfer(BOB, CAROL, 1n))).toEqual({ kind: "unknown" });
    // A transaction with no call to read, as when a contract's constructor collects.
    expect(await originOf(chain.submit([]))).toEqual({ kind: "unknown" });
    expect(await reader.originOf("ab".repeat(32))).toEqual({ kind: "unknown" });
  });

  it("finds the call inside a fee bump", async () => {
    const { chain, closed, subscribe } = await start();
    const inner = TransactionBuilder.fromXdr(
      closed(subscribe().hash).receipt().envelope,
      chain.passphrase,
    );
    const bump = TransactionBuilder.buildFeeBumpTransaction(
      Keypair.random(),
      "200",
      inner,
      chain.passphrase,
    );
    expect(callIn(bump.toEnvelope())).toMatchObject({ name: "create_recurring" });
  });

  it("gives an allowance with its last ledger", async () => {
    const { chain, splitter, tokenReader, subscribe } = await start();
    const allowance = () => tokenReader.allowance(BOB, splitter.contractId);
    subscribe();
    expect(await allowance()).toEqual({ amount: 500n, liveUntilLedger: 1e6 });
    chain.passTime(60 * DAY);
    expect(await allowance()).toEqual({ amount: 0n });
  });

  it.each([
    ["a bare amount", nativeToScVal(500n, { type: "i128" })],
    ["other fields", nativeToScVal({ amount: 500n, expiration_ledger: 9 })],
  ])("gives only the amount of an allowance that its token stores as %s", async (_name, val) => {
    const { splitter, token, tokenReader, subscribe } = await start();
    subscribe();
    token.ledgerEntry = ({ value: { contract, key, durability } }) => {
      const entry = { ext: xdr.ExtensionPoint.v0(), contract, key, durability, val };
      return xdr.LedgerEntryData.contractData(new xdr.ContractDataEntry(entry));
    };
    expect(await tokenReader.allowance(BOB, splitter.contractId)).toEqual({ amount: 500n });
  });
});
