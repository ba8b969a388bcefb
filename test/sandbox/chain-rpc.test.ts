import {
  Account,
  Contract,
  Keypair,
  nativeToScVal,
  rpc,
  scValToNative,
  StrKey,
  TransactionBuilder,
  xdr,
} from "@stellar/stellar-sdk";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { serveRpc } from "../../src/sandbox/chain/rpc-server.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";

const NOW = new Date("2026-11-01T00:00:00.750Z");
const NOW_SECONDS = "1793491200";
const ONE = StrKey.encodeContract(Buffer.alloc(32, 1));
const TWO = StrKey.encodeContract(Buffer.alloc(32, 2));
const owner = Keypair.random().publicKey();

const symbol = (name) => xdr.ScVal.scvSymbol(name).toXdr("base64");
const event = (name, topics = ["a"], contractId = ONE) => ({
  contractId,
  topic: topics.map(symbol),
  value: symbol(name),
});
const names = (page) =>
  page.events.map(({ value }) => scValToNative(xdr.ScVal.fromXdr(value, "base64")));
const endOf = (ledger) =>
  `${String((BigInt(ledger + 1) << 32n) - 1n).padStart(19, "0")}-4294967295`;

async function startNode(chain = new LocalChain({ clock: () => NOW })) {
  const server = await serveRpc(chain);
  onTestFinished(() => server.close());
  const post = (method, params?) =>
    fetch(server.url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
  const call = async (method, params?) => {
    const { result, error } = await (await post(method, params)).json();
    return result ?? error;
  };
  const events = (params) => call("getEvents", params);
  return {
    ...server,
    chain,
    post,
    call,
    events,
    sdk: new rpc.Server(server.url, { allowHttp: true }),
  };
}

describe("the official SDK", () => {
  it("reads health, network and the latest ledger", async () => {
    const { chain, sdk } = await startNode();
    chain.skipLedgers(200_000);

    expect(await sdk.getHealth()).toMatchObject({
      status: "healthy",
      latestLedger: 201_000,
      oldestLedger: 80_041,
      ledgerRetentionWindow: 120_960,
    });
    expect((await sdk.getNetwork()).passphrase).toBe("Standalone Network ; February 2017");
    expect(await sdk.getLatestLedger()).toMatchObject({
      sequence: 201_000,
      closeTime: NOW_SECONDS,
      headerXdr: { ledgerSeq: 201_000 },
    });
  });

  it("sees events and their transaction once the ledger closes", async () => {
    const { chain, sdk } = await startNode();
    const failed = chain.submit([event("fee")], { successful: false });
    const hash = chain.submit([event("x"), event("y")]);
    expect((await sdk.getTransaction(hash)).status).toBe("NOT_FOUND");
    expect((await sdk.getEvents({ startLedger: 1000, filters: [] })).events).toEqual([]);
    chain.closeLedger();

    expect((await sdk.getEvents({ startLedger: 1000, filters: [] })).events).toMatchObject([
      { id: "0000004299262267392-0000000000", txHash: failed, inSuccessfulContractCall: false },
      {
        id: "0000004299262271488-0000000000",
        ledger: 1001,
        ledgerClosedAt: "2026-11-01T00:00:00Z",
      },
      { id: "0000004299262271488-0000000001", txHash: hash, inSuccessfulContractCall: true },
    ]);
    const found = await sdk.getTransaction(hash);
    expect(found).toMatchObject({ status: "SUCCESS", ledger: 1001, applicationOrder: 2 });
    expect(
      found.events.contractEventsXdr[0].map(({ body }) => scValToNative(body.value.data)),
    ).toEqual(["x", "y"]);
    expect((await sdk.getTransaction(failed)).status).toBe("FAILED");

    chain.skipLedgers(1);
    chain.forgetBefore(1002);
    expect((await sdk.getTransaction(hash)).status).toBe("NOT_FOUND");
  });

  it("simulates contract reads and their failures", async () => {
    const { chain, sdk } = await startNode();
    const { contractId, token } = new TipSplitter(chain, { contractId: ONE });
    new TipSplitter(chain, { contractId }).seedJar({ jarId: "@old", owner });
    const read = async (id, name, ...args) => {
      const transaction = new TransactionBuilder(new Account(owner, "0"), {
        fee: "100",
        networkPassphrase: chain.passphrase,
      })
        .addOperation(new Contract(id).call(name, ...args.map((arg) => nativeToScVal(arg))))
        .setTimeout(0)
        .build();
      const { error, result } = await sdk.simulateTransaction(transaction);
      return error?.split("\n")[0] ?? scValToNative(result.retval);
    };

    expect(await read(ONE, "get_token")).toBe(token);
    expect(await read(ONE, "get_jar", "@old")).toEqual({
      owner,
      splits: [{ to: owner, bps: 10_000 }],
      locked: false,
      paused: false,
    });
    expect(await read(ONE, "get_jar", "@nobody")).toBe("HostError: Error(Contract, #3)");
    expect(await read(ONE, "get_jar", 7)).toBe("HostError: Error(WasmVm, InvalidAction)");
    expect(await read(ONE, "get_jar")).toBe("HostError: Error(WasmVm, UnexpectedSize)");
    expect(await read(ONE, "toString")).toBe("HostError: Error(WasmVm, MissingValue)");
    expect(await read(TWO, "get_token")).toBe("HostError: Error(Storage, MissingValue)");
  });
});

describe("getEvents", () => {
  it("ends a full page at its last event and a short one at the ledger's end marker", async () => {
    const { chain, events } = await startNode();
    expect((await events({ startLedger: 1000 })).cursor).toBe("0000004299262263295-4294967295");
    chain.submit([event("x"), event("y"), event("z")]);
    chain.closeLedger();

    const full = await events({ startLedger: 1001, pagination: { limit: 2 } });
    const short = await events({ pagination: { cursor: full.cursor, limit: 2 } });
    const head = await events({ pagination: { cursor: short.cursor } });
    expect([full, short, head].map(names)).toEqual([["x", "y"], ["z"], []]);
    expect([full.cursor, short.cursor, head.cursor]).toEqual([
      full.events[1].id,
      endOf(1001),
      endOf(1001),
    ]);
  });

  it("scans 10,000 ledgers a call, stops before endLedger and serves 100 events by default", async () => {
    const { chain, events } = await startNode();
    chain.skipLedgers(9_999);
    chain.submit(Array(101).fill(event("x")));
    chain.closeLedger();

    expect(await events({ startLedger: 1000 })).toMatchObject({
      events: [],
      cursor: endOf(10_999),
      latestLedger: 11_000,
    });
    expect((await events({ startLedger: 1001 })).events).toHaveLength(100);
    expect(await events({ startLedger: 1001, endLedger: 11_000 })).toMatchObject({
      events: [],
      cursor: endOf(10_999),
    });
    expect(await events({ startLedger: 11_000, endLedger: 1005 })).toMatchObject({
      events: [],
      cursor: endOf(1004),
    });
  });

  it("ORs filters, ANDs their fields and matches topics by count", async () => {
    const { chain, events } = await startNode();
    chain.submit([
      event("none", []),
      event("a"),
      event("ab", ["a", "b"]),
      event("cb", ["c", "b"], TWO),
    ]);
    chain.closeLedger();
    const passing = async (...filters) => names(await events({ startLedger: 1000, filters }));
    const [a, b] = ["a", "b"].map(symbol);

    expect(await passing({ topics: [[a]] })).toEqual(["a"]);
    expect(await passing({ topics: [[a, "**"]] })).toEqual(["a", "ab"]);
    expect(await passing({ topics: [["*", "*", "**"]] })).toEqual(["ab", "cb"]);
    expect(await passing({ topics: [["**"]], contractIds: [ONE] })).toEqual(["none", "a", "ab"]);
    expect(await passing({ topics: [["*", b]], contractIds: [TWO] }, { topics: [[a]] })).toEqual([
      "a",
      "cb",
    ]);
    expect(await passing({ topics: [[xdr.ScVal.scvString("a").toXdr("base64")]] })).toEqual([]);
    expect(await passing({ type: "system" })).toEqual([]);
    expect(await passing({ type: "system,contract" })).toHaveLength(4);
    const asJson = await events({ startLedger: 1000, xdrFormat: "json" });
    expect(asJson.events[0]).not.toHaveProperty("topicJson");
    expect(asJson.events[1]).toMatchObject({
      topicJson: [{ symbol: "a" }],
      valueJson: { symbol: "a" },
    });
  });

  it("gives one range error for starts and cursors, too old or too new", async () => {
    const { chain, events } = await startNode();
    chain.skipLedgers(20);
    chain.forgetBefore(1010);
    const cursors = [1009, 1021].map((ledger) => ({ pagination: { cursor: endOf(ledger) } }));

    for (const params of [{ startLedger: 1009 }, { startLedger: 1021 }, ...cursors]) {
      expect(await events(params)).toEqual({
        code: -32600,
        message: "startLedger must be within the ledger range: 1010 - 1020",
      });
    }
  });

  const withFilter = (filter) => ({ startLedger: 1000, filters: [{}, filter] });
  it.each([
    ["startLedger must be positive", {}],
    [
      "ledger ranges and cursor cannot both be set",
      { endLedger: 1, pagination: { cursor: endOf(1000) } },
    ],
    ["limit must not exceed 10000", { startLedger: 1000, pagination: { limit: 10_001 } }],
    ["maximum 5 filters per request", { startLedger: 1000, filters: Array(6).fill({}) }],
    [
      "filter 2 invalid: maximum 5 contract IDs per filter",
      withFilter({ contractIds: Array(6).fill(ONE) }),
    ],
    ["filter 2 invalid: maximum 5 topics per filter", withFilter({ topics: Array(6).fill(["*"]) })],
    ["filter 2 invalid: contract ID 2 invalid", withFilter({ contractIds: [ONE, owner] })],
    [
      "filter 2 invalid: topic 1 invalid: topic cannot have more than 4 segments",
      withFilter({ topics: [Array(5).fill("*")] }),
    ],
    [
      "filter 2 invalid: topic 1 invalid: segment 1 invalid: must be a base64 ScVal, '*', or a trailing '**'",
      withFilter({ topics: [["**", "*"]] }),
    ],
    [
      "filter 2 invalid: filter type invalid: if set, type must be either 'system' or 'contract'",
      withFilter({ type: "diagnostic" }),
    ],
  ])("refuses with: %s", async (message, params) => {
    const { events } = await startNode();
    expect(await events(params)).toEqual({ code: -32602, message });
  });

  it("serves saved events unchanged, and refuses to load the past", async () => {
    const source = await startNode();
    source.chain.skipLedgers(40);
    const hash = source.chain.submit([
      event("x"),
      { contractId: ONE, topic: ["garbage"], value: "!" },
    ]);
    source.chain.closeLedger(new Date("2025-01-01T00:00:00Z"));
    const saved = await source.events({ startLedger: 1000 });

    const { chain, events } = await startNode();
    chain.load(saved.events);
    expect(() => chain.load(saved.events)).toThrow(/already past it/);
    expect(await events({ startLedger: 1000 })).toEqual(saved);
    expect(chain.history.transaction(hash).events).toHaveLength(2);
  });
});

describe("faults", () => {
  it("fails the chosen calls, counts them, and then recovers", async () => {
    const { faults, calls, post, call } = await startNode();
    const rpcError = { code: -32001, message: "request exceeded processing limit threshold" };
    faults.failNext({ httpStatus: 429, retryAfter: 7 }, { method: "getHealth" });
    faults.failNext({ rpcError }, { times: 2 });
    faults.failNext("reset");

    expect(await call("getNetwork")).toEqual(rpcError);
    const limited = await post("getHealth");
    expect([limited.status, limited.headers.get("retry-after")]).toEqual([429, "7"]);
    expect(await call("getHealth")).toEqual(rpcError);
    await expect(call("getHealth")).rejects.toMatchObject({ cause: { code: "ECONNRESET" } });
    expect((await call("getHealth")).status).toBe("healthy");
    expect(calls).toMatchObject({ getHealth: 4, getNetwork: 1, getEvents: 0 });
    expect((await call("getWeather")).code).toBe(-32601);
  });

  it("closes without waiting for a hung request", async () => {
    const { faults, calls, call, close } = await startNode();
    faults.failNext("hang");
    const hung = expect(call("getHealth")).rejects.toThrow("fetch failed");
    await vi.waitUntil(() => calls.getHealth === 1);
    await close();
    await hung;
  });

  it("lets one node lag behind another on the same chain", async () => {
    const current = await startNode();
    const lagging = await startNode(current.chain);
    const hash = current.chain.submit([event("x")]);
    current.chain.closeLedger();
    lagging.faults.lagLedgers = 1;

    expect(names(await current.events({ startLedger: 1000 }))).toEqual(["x"]);
    expect(await lagging.events({ startLedger: 1000 })).toMatchObject({
      events: [],
      latestLedger: 1000,
    });
    expect((await lagging.events({ startLedger: 1001 })).code).toBe(-32600);
    expect((await lagging.call("getTransaction", { hash })).status).toBe("NOT_FOUND");
    lagging.faults.clear();
    expect(names(await lagging.events({ startLedger: 1001 }))).toEqual(["x"]);
  });

  it("can answer an expired cursor with an empty success", async () => {
    const { chain, faults, events } = await startNode(new LocalChain({ retention: 10 }));
    chain.skipLedgers(50);
    faults.emptyPageForExpiredCursor = true;

    expect(await events({ pagination: { cursor: endOf(1000) } })).toMatchObject({
      events: [],
      oldestLedger: 1041,
    });
    expect((await events({ startLedger: 1000 })).code).toBe(-32600);
  });
});
