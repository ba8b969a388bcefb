import {
  Account,
  Address,
  Asset,
  authorizeEntry,
  Contract,
  Keypair,
  nativeToScVal,
  Operation,
  rpc,
  scValToNative,
  TransactionBuilder,
} from "@stellar/stellar-sdk";
import { describe, expect, it, onTestFinished } from "vitest";
import { DAY, MINUTE } from "../../src/platform/clock.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { serveRpc } from "../../src/sandbox/chain/rpc-server.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";

const [fanKey, annKey, bobKey] = [1, 2, 3].map((fill) =>
  Keypair.fromRawEd25519Seed(Buffer.alloc(32, 20 + fill)),
);
const [fan, ann, bob] = [fanKey, annKey, bobKey].map((key) => key.publicKey());
const jarId = "@band";

const address = (value) => new Address(value).toScVal();
const [i128, u128, u32, text] = ["i128", "u128", "u32", "string"].map(
  (type) => (value) => nativeToScVal(value, { type }),
);
const split = (to, bps) =>
  nativeToScVal({ bps, to }, { type: { bps: ["symbol", "u32"], to: ["symbol", "address"] } });

async function start(options = {}) {
  const chain = new LocalChain();
  const splitter = new TipSplitter(chain, options);
  const token = splitter.tokenContract;
  const splits = [
    { to: ann, bps: 7000 },
    { to: bob, bps: 3000 },
  ];
  splitter.seedJar({ jarId, owner: ann, splits });
  for (const party of [fan, ann, bob]) chain.accounts.fund(party);
  token.mint(fan, 20_000n);
  const node = await serveRpc(chain);
  onTestFinished(() => node.close());
  const sdk = new rpc.Server(node.url, { allowHttp: true });

  const call = (name, ...args) => new Contract(splitter.contractId).call(name, ...args);
  const draft = async (operation, { by = fanKey, account = undefined, ...settings } = {}) =>
    new TransactionBuilder(account ?? (await sdk.getAccount(by.publicKey())), {
      fee: "100",
      networkPassphrase: chain.passphrase,
      timebounds: { minTime: 0, maxTime: new Date(chain.clock().getTime() + MINUTE) },
      ...settings,
    })
      .addOperation(operation)
      .build();
  const signed = async (operation, settings = {}) => {
    const transaction = await sdk.prepareTransaction(await draft(operation, settings));
    transaction.sign(settings.signer ?? settings.by ?? fanKey);
    return transaction;
  };
  const land = async (transaction) => {
    const { status, hash } = await sdk.sendTransaction(transaction);
    expect(status).toBe("PENDING");
    chain.closeLedger();
    return sdk.getTransaction(hash);
  };
  return {
    ...{ chain, splitter, token, sdk, faults: node.faults, call, draft, signed, land },
    run: async (operation, settings?) => land(await signed(operation, settings)),
    tip: (amount = 1000n) => call("tip", address(fan), text(jarId), i128(amount), text("hi")),
    refusal: async (operation) => (await sdk.simulateTransaction(await draft(operation))).error,
    rejection: async (transaction) =>
      (await sdk.sendTransaction(transaction)).errorResult?.result.type,
    balances: () => [fan, ann, bob].map((party) => token.balance(party)),
  };
}

const eventsOf = ({ events }) =>
  events.contractEventsXdr[0].map(({ body }) =>
    [...body.value.topics, body.value.data].map((value) => scValToNative(value)),
  );
const failureOf = ({ resultXdr }) => resultXdr.result.value[0].value.value.type;

describe("a signed tip", () => {
  it("moves the shares and the fee, and costs the sender XLM and a sequence number", async () => {
    const { splitter, token, sdk, signed, land, tip, balances } = await start({ feeBps: 100 });
    const before = await sdk.getAccountEntry(fan);
    const transaction = await signed(tip(10_099n));
    expect(balances()).toEqual([20_000n, 0n, 0n]);

    const landed = await land(transaction);
    expect(landed.status).toBe("SUCCESS");
    expect(scValToNative(landed.returnValue)).toBe(1n);
    expect(landed.envelopeXdr.toXdr("base64")).toBe(transaction.toXdr());
    expect(eventsOf(landed).map(([name]) => name)).toEqual([...Array(3).fill("transfer"), "tip"]);
    expect([...balances(), token.balance(splitter.admin)]).toEqual([9901n, 6999n, 3000n, 100n]);

    const after = await sdk.getAccountEntry(fan);
    expect(after.seqNum).toBe(before.seqNum + 1n);
    expect(before.balance - after.balance).toBe(landed.resultXdr.feeCharged);
    expect(landed.resultXdr.feeCharged).toBeLessThan(BigInt(transaction.fee));
    expect((await sdk.getTrustline(ann, new Asset(...token.asset.split(":")))).balance).toBe(6999n);
  });

  it("is refused in simulation with the token's or the contract's code", async () => {
    const { token, tip, refusal } = await start();
    expect(await refusal(tip(0n))).toMatch(/^HostError: Error\(Contract, #25\)\n\nEvent log/);
    expect(await refusal(tip(20_001n))).toContain(
      `contract:${token.contractId}, topics:[error, Error(Contract, #10)]`,
    );
    token.setTrustline(fan, false);
    expect(await refusal(tip())).toContain("Error(Contract, #13)");
  });

  it("pays only its fee when it fails halfway through in the ledger", async () => {
    const { chain, token, signed, land, run, tip, balances } = await start();
    const transaction = await signed(tip());
    token.transfer(fan, bob, 19_200n);
    const { balance, sequence } = { ...chain.accounts.get(fan) };

    const landed = await land(transaction);
    expect([landed.status, failureOf(landed)]).toEqual(["FAILED", "invokeHostFunctionTrapped"]);
    expect(balances()).toEqual([800n, 0n, 19_200n]);
    expect(chain.accounts.get(fan)).toEqual({
      balance: balance - landed.resultXdr.feeCharged,
      sequence: sequence + 1n,
    });
    expect(scValToNative((await run(tip(100n))).returnValue)).toBe(1n);
  });

  it("escrows the share of a recipient with no trustline, where the old contract reverts", async () => {
    const [latest, old] = [await start(), await start({ generation: "B" })];
    for (const { token } of [latest, old]) token.setTrustline(bob, false);
    await latest.run(latest.tip());
    expect(latest.token.balance(latest.splitter.contractId)).toBe(300n);
    expect(await old.refusal(old.tip())).toContain("Error(Contract, #13)");
  });
});

describe("consent", () => {
  it("lets only the owner change a jar", async () => {
    const { call, run } = await start();
    const splits = (to) => nativeToScVal([split(to, 10_000)]);
    const created = await run(call("create_jar", address(fan), text("@solo"), splits(fan)));
    expect(eventsOf(created)).toEqual([["jar_crtd", "@solo", { owner: fan, version: 1 }]]);

    const update = call("update_splits", text("@solo"), splits(bob));
    expect((await run(update, { by: bobKey })).status).toBe("FAILED");
    expect(eventsOf(await run(update))).toMatchObject([["splits", "@solo", { count: 1 }]]);
  });

  it("takes a signed entry from someone who does not pay the fee, once", async () => {
    const { chain, sdk, draft, run, refusal, tip, balances } = await start();
    const drafted = await draft(tip(), { by: bobKey });
    const [entry] = (await sdk.simulateTransaction(drafted)).result.auth;
    const consenting = async (validUntil, passphrase = chain.passphrase) =>
      Operation.invokeHostFunction({
        func: drafted.operations[0].func,
        auth: [await authorizeEntry(entry, fanKey, validUntil, passphrase)],
      });

    expect(await refusal(await consenting(999))).toContain("Error(Auth, InvalidAction)");
    expect(await refusal(await consenting(2000, "Other"))).toContain("Error(Auth, InvalidAction)");
    expect((await run(await consenting(2000), { by: bobKey })).status).toBe("SUCCESS");
    expect(await refusal(await consenting(2000))).toContain("Error(Auth, ExistingValue)");
    expect(balances()).toEqual([19_000n, 700n, 300n]);
  });
});

describe("sendTransaction", () => {
  it("names what is wrong with a transaction", async () => {
    const { chain, sdk, draft, signed, rejection, tip } = await start();
    const rejected = async (settings) => rejection(await signed(tip(), settings));
    const stranger = Keypair.random();
    const poor = Keypair.random();
    chain.accounts.fund(poor.publicKey(), 10_000_100n);

    expect(await rejected({ signer: bobKey })).toBe("txBadAuth");
    expect(await rejected({ networkPassphrase: "Another Network" })).toBe("txBadAuth");
    expect(await rejected({ account: new Account(fan, "7") })).toBe("txBadSeq");
    expect(await rejected({ timebounds: { minTime: 0, maxTime: 1 } })).toBe("txTooLate");
    expect(await rejected({ timebounds: { minTime: 2 ** 33, maxTime: 0 } })).toBe("txTooEarly");
    expect(await rejected({ fee: "99" })).toBe("txInsufficientFee");
    expect(await rejected({ by: poor })).toBe("txInsufficientBalance");
    expect(await rejected({ by: stranger, account: new Account(stranger.publicKey(), "0") })).toBe(
      "txNoAccount",
    );
    expect(await rejection(await draft(tip()))).toBe("txMalformed");
    await expect(sdk.getAccount(stranger.publicKey())).rejects.toThrow("Account not found");
    await expect(sdk.sendTransaction({ toXdr: () => "AAAA" })).rejects.toMatchObject({
      message: "invalid_xdr",
    });
  });

  it("holds one transaction per account, and runs it once", async () => {
    const { chain, sdk, signed, rejection, tip, balances } = await start();
    const [first, second] = [await signed(tip()), await signed(tip(2000n))];
    const statuses = [];
    for (const each of [first, first, second])
      statuses.push((await sdk.sendTransaction(each)).status);
    expect(statuses).toEqual(["PENDING", "DUPLICATE", "TRY_AGAIN_LATER"]);
    chain.closeLedger();
    expect(await rejection(first)).toBe("txBadSeq");
    expect(balances()).toEqual([19_000n, 700n, 300n]);
  });

  it("drops a transaction that expires while it waits", async () => {
    const { chain, sdk, signed, tip } = await start();
    const { hash } = await sdk.sendTransaction(await signed(tip()));
    chain.clock.advance(2 * MINUTE);
    chain.closeLedger();
    expect((await sdk.getTransaction(hash)).status).toBe("NOT_FOUND");
  });

  it("asks for the going rate in a surge, and can close a ledger by itself", async () => {
    const { chain, sdk, signed, rejection, tip } = await start();
    chain.queue.inclusionFee = 5000n;
    chain.closeOnSend = true;
    expect(await rejection(await signed(tip()))).toBe("txInsufficientFee");
    const { p50: fee } = (await sdk.getFeeStats()).sorobanInclusionFee;
    const { hash } = await sdk.sendTransaction(await signed(tip(), { fee }));
    expect((await sdk.getTransaction(hash)).status).toBe("SUCCESS");
  });

  it("fails a call on an archived entry until that is restored", async () => {
    const { splitter, sdk, draft, run, land, tip } = await start();
    splitter.archiveJar(jarId);
    expect(failureOf(await run(tip()))).toBe("invokeHostFunctionEntryArchived");

    const simulation = await sdk.simulateTransaction(await draft(tip()));
    expect(rpc.Api.isSimulationRestore(simulation)).toBe(true);
    const sorobanData = simulation.restorePreamble.transactionData.build();
    const restore = await draft(Operation.restoreFootprint({}), { sorobanData });
    restore.sign(fanKey);
    expect((await land(restore)).status).toBe("SUCCESS");
    expect((await run(tip())).status).toBe("SUCCESS");
  });
});

describe("a recurring tip", () => {
  const terms = { supporter: fan, jarId, amount: 1000n, periodLedgers: 10 };

  it("is approved, created, collected by anyone, changed and cancelled", async () => {
    const { chain, splitter, token, call, run, refusal, balances } = await start();
    const spender = splitter.contractId;
    const approve = [address(fan), address(spender), i128(2500n), u32(900_000)];
    expect(eventsOf(await run(new Contract(token.contractId).call("approve", ...approve)))).toEqual(
      [["approve", fan, spender, token.asset, [2500n, 900_000]]],
    );
    const create = [address(fan), text(jarId), i128(1000n), u32(17_280), text("ref")];
    const created = await run(call("create_recurring", ...create));
    const announced = { id: 1n, jar_id: jarId, amount: 1000n, period_ledgers: 17_280, version: 1 };
    expect(eventsOf(created)).toEqual([
      ["recr_add", fan, jarId, { ...announced, next_due_ledger: created.ledger + 17_280 }],
    ]);

    const collect = call("collect_recurring", u128(1n));
    expect(await refusal(collect)).toContain("#23");
    chain.passTime(DAY);
    const collected = await run(collect, { by: bobKey });
    expect(eventsOf(collected).at(-1)).toMatchObject(["tip", jarId, { from: fan, message: "ref" }]);
    expect([...balances(), token.allowance(fan, spender)]).toEqual([19_000n, 700n, 300n, 1500n]);

    expect(
      eventsOf(await run(call("update_recurring", u128(1n), i128(500n), text("new")))),
    ).toEqual([["recr_upd", fan, { id: 1n, amount: 500n, message: "new", version: 1 }]]);
    expect(await refusal(call("cancel_recurring", address(bob), u128(1n)))).toContain("#44");
    const cancelled = await run(call("cancel_recurring", address(ann), u128(1n)), { by: annKey });
    expect(eventsOf(cancelled)).toEqual([["recr_del", fan, [1n, ann]]]);
    expect(await refusal(collect)).toContain("#16");
  });

  it("falls due on its ledger, and piles up missed periods", async () => {
    const { chain, splitter, token } = await start();
    token.approve({ from: fan, spender: splitter.contractId, amount: 9000n });
    const { id } = splitter.createRecurring(terms);
    chain.skipLedgers(9);
    expect(() => splitter.collectRecurring(id)).toThrow("#23");
    chain.skipLedgers(1);
    splitter.collectRecurring(id);
    chain.skipLedgers(25);
    splitter.collectRecurring(id);
    splitter.collectRecurring(id);
    expect(() => splitter.collectRecurring(id)).toThrow("#23");
    expect(token.balance(fan)).toBe(17_000n);
  });

  it("can spend an allowance up to its last ledger", async () => {
    const { chain, splitter, token } = await start();
    const approval = { from: fan, spender: splitter.contractId, amount: 9000n };
    expect(() => token.approve({ ...approval, liveUntilLedger: 1000 })).toThrow("#9");
    expect(() => token.approve({ ...approval, liveUntilLedger: 4_000_000 })).toThrow("#9");
    token.approve({ ...approval, liveUntilLedger: 1031 });
    const { id } = splitter.createRecurring(terms);
    chain.skipLedgers(30);
    splitter.collectRecurring(id);
    chain.closeLedger();
    expect(() => splitter.collectRecurring(id)).toThrow("#24");
  });

  it.each([
    [{ periodLedgers: 0 }, 17],
    [{ amount: -1n }, 26],
    [{ message: "x".repeat(281) }, 8],
    [{ jarId: "@none" }, 3],
    [{ amount: 2n }, 27],
  ])("refuses terms that could never be paid, and uses up no id (%#)", async (changes, code) => {
    const { splitter } = await start();
    expect(() => splitter.createRecurring({ ...terms, ...changes })).toThrow(`#${code})`);
    expect(splitter.createRecurring(terms).id).toBe(1n);
  });

  it("is unknown to the published contract", async () => {
    const { call, refusal } = await start({ generation: "B" });
    expect(await refusal(call("get_recurring", u128(1n)))).toContain("Error(WasmVm, MissingValue)");
  });
});

it("can be called from a local page, and from no other", async () => {
  const { sdk } = await start();
  const preflight = (origin) =>
    fetch(sdk.serverURL, {
      method: "OPTIONS",
      headers: { origin, "access-control-request-method": "POST" },
    });
  const allowed = async (origin) =>
    (await preflight(origin)).headers.get("access-control-allow-origin");
  expect(await allowed("http://localhost:3000")).toBe("http://localhost:3000");
  expect(await allowed("https://example.com")).toBeNull();
});

it("passes a month at once, and forgets nothing until a retention window later", async () => {
  const { chain, splitter, sdk } = await start();
  const hash = splitter.tip({ from: fan, jarId, amount: 100n });
  const before = chain.clock().getTime();
  chain.passTime(30 * DAY);

  const days = (time) => (time - before) / DAY;
  expect(chain.latestLedger).toBe(1000 + 30 * 17_280);
  expect(days(chain.clock())).toBeCloseTo(30);
  expect(days(chain.history.closeTime(1000 + 17_280))).toBeCloseTo(1);
  chain.closeLedger();
  expect(await sdk.getTransaction(hash)).toMatchObject({ status: "SUCCESS", ledger: 1001 });
  chain.skipLedgers(chain.retention);
  expect((await sdk.getTransaction(hash)).status).toBe("NOT_FOUND");
});
