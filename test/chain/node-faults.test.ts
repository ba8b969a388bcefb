import { describe, expect, it } from "vitest";
import { InvoiceReader } from "../../src/chain/contracts/invoice.ts";
import { TipSplitterReader } from "../../src/chain/contracts/tip-splitter.ts";
import { TokenReader } from "../../src/chain/contracts/token.ts";
import { RpcError } from "../../src/chain/rpc-errors.ts";
import { contractLifetime } from "../../src/chain/transactions/ledger-entries.ts";
import { DAY, HOUR, unixSeconds } from "../../src/platform/clock.ts";
import { InvoiceContract } from "../../src/sandbox/chain/invoice-contract.ts";
import { ALICE, BOB } from "./values.ts";
import { catchUp, connect, startNode, useWorlds } from "./world.ts";

const createWorld = useWorlds();
const always = { times: Infinity };

/** A jar, an invoice and an allowance, with readers that try `node` first and then any spare. */
async function createReaders({ spare = false } = {}) {
  const world = await createWorld();
  const { chain, splitter, clock } = world;
  const rpc = connect([world.node.url, ...(spare ? [(await startNode(chain)).url] : [])]);
  const at = ({ contractId }) => ({ rpc, contractId, passphrase: chain.passphrase });
  const contract = new InvoiceContract(chain);
  const terms = { amount: 100n, dueDate: unixSeconds(clock()) + DAY, discountRate: 300 };
  contract.seed({ freelancer: ALICE, payer: BOB, token: splitter.token, ...terms });
  splitter.tokenContract.approve({ from: BOB, spender: splitter.contractId, amount: 5n });
  const jars = new TipSplitterReader(at(splitter));
  const invoices = new InvoiceReader(at(contract));
  const token = new TokenReader(at(splitter.tokenContract));
  return { ...world, rpc, jars, invoices, token, faults: world.node.faults };
}

describe("an entry that a simulation fails to read", () => {
  it("is not taken for a missing jar, invoice, count, allowance or token", async () => {
    const { faults, splitter, jars, invoices, token } = await createReaders();
    faults.failNext({ failedRead: "Jar" });
    expect(await jars.getJar("@alice")).toMatchObject({ owner: ALICE });
    faults.failNext({ failedRead: "Invoice" });
    expect(await invoices.getInvoice(1)).toMatchObject({ invoice: { payer: BOB } });
    faults.failNext({ failedRead: "InvoiceCount" });
    expect(await invoices.getInvoiceCount()).toBe(1);
    faults.failNext("failedRead");
    expect(await invoices.getToken(splitter.token)).toMatchObject({ symbol: "USDC" });
    faults.failNext({ failedRead: "Allowance" }, always);
    expect(await token.allowance(BOB, splitter.contractId)).toMatchObject({ amount: 5n });
  });

  it("is the node's failure for as long as it lasts", async () => {
    const { faults, jars } = await createReaders();
    faults.failNext({ failedRead: "Jar" }, always);
    await expect(jars.getJar("@alice")).rejects.toThrow(RpcError);
    expect(await jars.getJar("@nobody")).toBeUndefined();
  });

  it("is read from the next node", async () => {
    const { faults, jars } = await createReaders({ spare: true });
    faults.failNext({ failedRead: "Jar" }, always);
    expect(await jars.getJar("@alice")).toMatchObject({ owner: ALICE });
  });
});

describe("a simulation whose error is the node's own", () => {
  it("is blamed on the node", async () => {
    const { faults, jars } = await createReaders();
    faults.failNext({ simulationError: "preflight queue full" });
    await expect(jars.getJar("@alice")).rejects.toThrow(/node 1 .*preflight queue full/);
  });

  it("goes to the next node", async () => {
    const { faults, jars } = await createReaders({ spare: true });
    faults.failNext({ simulationError: "preflight queue full" }, always);
    expect(await jars.getJar("@alice")).toMatchObject({ owner: ALICE });
  });
});

describe.each([
  ["head", (faults) => faults.stallHead(), "node 1 has no ledger from the last 6 hours"],
  ["cursor", (faults) => (faults.stuckCursor = true), "node 1 does not move its cursor"],
])("a node whose %s stands", (_name, stall, reason) => {
  it("is left for one that moves, at the first poll of a new process too", async () => {
    const { chain, node, tip, follower, messages, status, endLeases } = await createWorld();
    await catchUp(follower());
    await endLeases();
    stall(node.faults);
    chain.passTime(6 * HOUR);
    tip("a");
    await catchUp(follower({ urls: [node.url, (await startNode(chain)).url] }));
    expect(await messages()).toEqual(["a"]);
    expect((await status()).lastError).toBeNull();
  });

  it("shows as an error, logged once, until it moves again", async () => {
    const { chain, node, tip, follower, messages, status, lines } = await createWorld();
    const following = follower();
    await catchUp(following);
    stall(node.faults);
    chain.passTime(6 * HOUR);
    tip("a");
    await catchUp(following);
    await catchUp(following);
    expect((await status()).lastError).toContain(reason);
    expect(lines.filter((line) => JSON.stringify(line).includes(reason))).toHaveLength(1);

    node.faults.clear();
    await catchUp(following);
    expect(await messages()).toEqual(["a"]);
    expect((await status()).lastError).toBeNull();
  });
});

it("reads all that a stalled node has, from the one that got furthest", async () => {
  const { chain, node, tip, follower, messages } = await createWorld();
  const further = await startNode(chain);
  tip("a");
  node.faults.stallHead();
  tip("b");
  further.faults.stallHead();
  chain.passTime(HOUR);
  await catchUp(follower({ urls: [node.url, further.url], startLedger: chain.oldestLedger }));
  expect(await messages()).toEqual(["a", "b"]);
});

it("reads how long a contract's instance and code are paid for", async () => {
  const { chain, rpc, splitter } = await createReaders();
  chain.lifetimes.set(splitter.contractId, { instance: 3000, code: 2000 });
  const lifetime = await contractLifetime(rpc, splitter.contractId);
  expect(lifetime).toMatchObject({ instanceUntil: 3000, code: { until: 2000 } });
  expect(await contractLifetime(rpc, splitter.token)).not.toHaveProperty("code");
});
