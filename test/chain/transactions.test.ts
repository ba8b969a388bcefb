import { inspect } from "node:util";
import { Address, Keypair, nativeToScVal } from "@stellar/stellar-sdk";
import { describe, expect, it } from "vitest";
import { collectCall, collectRefusal } from "../../src/chain/contracts/recurring.ts";
import { ledgerHead } from "../../src/chain/ledger-head.ts";
import { TransactionSender } from "../../src/chain/transactions/sender.ts";
import { lookUp, send } from "../../src/chain/transactions/submission.ts";
import { DAY, HOUR, MINUTE } from "../../src/platform/clock.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";
import { ALICE, BOB, CAROL } from "./values.ts";
import { connect, startNode } from "./world.ts";

const key = Keypair.random();
const jarId = "@alice";

/** Bob's schedule is due, and the sender can pay for collecting it. */
async function start({ funded = true, ...options } = {}) {
  const chain = new LocalChain();
  const splitter = new TipSplitter(chain);
  const token = splitter.tokenContract;
  const approve = (amount) => token.approve({ from: BOB, spender: splitter.contractId, amount });
  splitter.seedJar({ jarId, owner: ALICE });
  token.mint(BOB, 1000n);
  approve(1000n);
  const terms = { supporter: BOB, jarId, amount: 100n, periodLedgers: 17_280 };
  const { id } = splitter.createRecurring(terms);
  chain.passTime(DAY);
  if (funded) chain.accounts.fund(key.publicKey());

  const nodes = [await startNode(chain), await startNode(chain)];
  const rpc = connect(nodes.map(({ url }) => `${url}/provider-key`));
  const { clock, passphrase } = chain;
  const settings = { rpc, clock, passphrase, secretKey: key.secret(), maxFee: 1_000_000n };
  const sender = new TransactionSender({ ...settings, ...options });
  const prepare = () => sender.prepare(collectCall(splitter.contractId, id));
  const land = async (transaction) => {
    expect(await send(rpc, transaction)).toEqual({ status: "accepted" });
    chain.closeLedger();
    return lookUp(rpc, transaction);
  };
  const faults = nodes.map((node) => node.faults);
  return { chain, splitter, token, approve, id, faults, rpc, settings, sender, prepare, land };
}

describe("preparing", () => {
  it("signs without sending, so that the hash can be stored first", async () => {
    const { chain, token, rpc, sender, prepare, land } = await start();
    const before = await sender.account();
    const { status, transaction } = await prepare();
    chain.closeLedger();
    expect([status, await lookUp(rpc, transaction)]).toEqual(["ready", { status: "pending" }]);

    const fate = await land(transaction);
    expect(fate).toMatchObject({ status: "succeeded", ledger: chain.latestLedger });
    expect(fate.feeCharged).toBeLessThanOrEqual(transaction.maxFee);
    expect(token.balance(ALICE)).toBe(100n);
    expect(await sender.account()).toMatchObject({
      balance: before.balance - fate.feeCharged,
      spendable: before.balance - fate.feeCharged - 10_000_000n,
      sequence: before.sequence + 1n,
    });
  });

  it.each([
    ["not-due", ({ splitter, id }) => splitter.collectRecurring(id)],
    ["no-balance", ({ token }) => token.transfer(BOB, CAROL, 901n)],
    ["no-allowance", ({ approve }) => approve(99n)],
    ["no-allowance", ({ chain }) => chain.passTime(181 * DAY)],
    ["no-trustline", ({ token }) => token.setTrustline(BOB, false)],
    ["schedule-gone", ({ splitter, id }) => splitter.cancelRecurring(id)],
    ["jar-gone", ({ splitter }) => splitter.deleteJar(jarId)],
    ["jar-replaced", ({ splitter }) => splitter.seedJar({ jarId, owner: CAROL })],
    ["cannot-split", ({ splitter }) => splitter.updateSplits(jarId, [{ to: BOB, bps: 10_000 }])],
    [
      "other",
      ({ chain, splitter: { contractId } }) =>
        new TipSplitter(chain, { contractId, generation: "B" }),
    ],
  ])("tells why a collection would fail: %s (%#)", async (reason, change) => {
    const world = await start();
    change(world);
    const preparation = await world.prepare();
    expect([preparation.status, collectRefusal(preparation)]).toEqual(["refused", reason]);
  });

  it("follows a surge up to the cap and no further", async () => {
    const { chain, prepare, land } = await start();
    chain.queue.inclusionFee = 2_000_000n;
    expect(await prepare()).toMatchObject({ status: "too-expensive" });
    chain.queue.inclusionFee = 800_000n;
    const { transaction } = await prepare();
    expect(transaction.maxFee).toBe(1_000_000n);
    expect(await land(transaction)).toMatchObject({ status: "succeeded" });
  });

  it("signs nothing for an account that is missing or down to its reserve", async () => {
    const { chain, sender, prepare } = await start({ funded: false });
    expect(await sender.account()).toBeUndefined();
    expect(await prepare()).toMatchObject({ status: "unfunded", spendable: 0n });
    chain.accounts.fund(sender.address, 10_000_500n);
    expect(await prepare()).toMatchObject({ status: "unfunded", spendable: 500n });
  });

  it("restores an archived schedule first", async () => {
    const { splitter, token, id, prepare, land } = await start();
    splitter.archiveSchedule(id);
    for (const status of ["restore-first", "ready"]) {
      const preparation = await prepare();
      expect([preparation.status, token.balance(ALICE)]).toEqual([status, 0n]);
      expect(await land(preparation.transaction)).toMatchObject({ status: "succeeded" });
    }
    expect(token.balance(ALICE)).toBe(100n);
  });

  it("counts the deadline from ledger time when our clock is slow", async () => {
    const { prepare, land } = await start({ clock: () => new Date(Date.now() - HOUR) });
    expect(await land((await prepare()).transaction)).toMatchObject({ status: "succeeded" });
  });

  it("never consents to spending from its own account", async () => {
    const { token, sender, land } = await start();
    token.mint(sender.address, 5n);
    const parties = [sender.address, BOB].map((party) => new Address(party).toScVal());
    const args = [...parties, nativeToScVal(5n, { type: "i128" })];
    const prepared = await sender.prepare({ contractId: token.contractId, name: "transfer", args });
    expect(await land(prepared.transaction)).toMatchObject({ status: "failed" });
    expect(token.balance(sender.address)).toBe(5n);
  });
});

describe("sending and looking up", () => {
  it("can send the same transaction again to a node that was busy", async () => {
    const { faults, rpc, prepare, land } = await start();
    const { transaction } = await prepare();
    faults[0].busySends = 1;
    expect(await send(rpc, transaction)).toEqual({ status: "busy" });
    expect(await land(transaction)).toMatchObject({ status: "succeeded" });
  });

  it("finds the success behind a lost answer and the next node's rejection", async () => {
    const { chain, token, faults, rpc, prepare } = await start();
    const { transaction } = await prepare();
    chain.closeOnSend = true;
    faults[0].failNext("lostAnswer", { method: "sendTransaction" });
    expect(await send(rpc, transaction)).toEqual({ status: "rejected", reason: "txBadSeq" });
    expect(await lookUp(rpc, transaction)).toMatchObject({ status: "succeeded" });
    expect(token.balance(ALICE)).toBe(100n);
  });

  it("calls a dropped transaction expired only once the node has a later ledger", async () => {
    const { chain, faults, rpc, prepare, land } = await start();
    const { transaction } = await prepare();
    faults[0].droppedSends = 1;
    expect(await land(transaction)).toEqual({ status: "pending" });
    chain.clock.advance(2 * MINUTE);
    expect(await lookUp(rpc, transaction)).toEqual({ status: "pending" });
    chain.closeLedger();
    faults[0].lagLedgers = 1;
    expect(await lookUp(rpc, transaction)).toEqual({ status: "pending" });
    faults[0].clear();
    expect(await lookUp(rpc, transaction)).toEqual({ status: "expired" });
    expect(await send(rpc, transaction)).toEqual({ status: "rejected", reason: "txTooLate" });
  });

  it("does not call a transaction expired when its ledger has left the history", async () => {
    const { chain, rpc, prepare, land } = await start();
    const { transaction } = await prepare();
    await land(transaction);
    chain.passTime(HOUR);
    chain.forgetBefore(transaction.afterLedger + 2);
    expect(await lookUp(rpc, transaction)).toEqual({ status: "forgotten" });
  });

  it("reports the failure and its fee when someone else collected first", async () => {
    const { splitter, id, prepare, land } = await start();
    const { transaction } = await prepare();
    splitter.collectRecurring(id);
    const fate = await land(transaction);
    expect(fate).toMatchObject({ status: "failed", reason: "invokeHostFunctionTrapped" });
    expect(fate.feeCharged).toBeGreaterThan(0n);
  });

  it("passes over a node that has not seen our last transaction", async () => {
    const { chain, faults, prepare, land } = await start();
    await land((await prepare()).transaction);
    faults[0].lagLedgers = 1;
    expect(await prepare()).toMatchObject({ status: "refused", ledger: chain.latestLedger });
  });
});

it("shows neither the secret key nor a node's URL", async () => {
  const { faults, settings, sender, prepare } = await start();
  const mistyped = key.secret().slice(0, -1);
  const shown = [sender, await prepare()];
  for (const each of faults) each.failNext("reset");
  shown.push(await prepare().catch((error) => error));
  try {
    new TransactionSender({ ...settings, secretKey: mistyped });
  } catch (error) {
    shown.push(error);
  }
  const text = inspect(shown, { depth: null, showHidden: true }) + JSON.stringify(sender);
  expect(text).toContain("Stellar RPC simulateTransaction failed");
  expect(text).toContain("not a Stellar secret key");
  for (const secret of [mistyped, "provider-key", "_secret"]) expect(text).not.toContain(secret);
});

it("measures how fast ledgers close", async () => {
  const chain = new LocalChain();
  const rpc = connect([(await startNode(chain)).url]);
  expect(await ledgerHead(rpc)).toMatchObject({ ledger: 1000, secondsPerLedger: 5 });
  chain.clock.advance(58_000_000);
  chain.skipLedgers(10_000);
  expect((await ledgerHead(rpc)).secondsPerLedger).toBeCloseTo(5.8);
});
