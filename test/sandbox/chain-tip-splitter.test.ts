import { existsSync, readFileSync } from "node:fs";
import { scValToNative, StrKey, xdr } from "@stellar/stellar-sdk";
import { describe, expect, it } from "vitest";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";

const [ann, bob, cat, fan] = [11, 12, 13, 14].map((fill) =>
  StrKey.encodeEd25519PublicKey(Buffer.alloc(32, fill)),
);
const splitsOf = (...rows) => rows.map(([to, bps]) => ({ to, bps }));
const decode = (encoded) => scValToNative(xdr.ScVal.fromXdr(encoded, "base64"));
const jarId = "@band";

function deploy(options = {}, splits = splitsOf([ann, 7000], [bob, 3000])) {
  const chain = new LocalChain();
  const splitter = new TipSplitter(chain, options);
  splitter.seedJar({ jarId, owner: ann, splits });
  const rawEvents = (hash) => {
    chain.closeLedger();
    return chain.history.transaction(hash).events;
  };
  const events = (hash) => rawEvents(hash).map(({ topic, value }) => [...topic, value].map(decode));
  const tip = (fields = {}) => splitter.tip({ from: fan, jarId, amount: 100n, ...fields });
  const transfers = (hash) =>
    events(hash)
      .slice(0, -1)
      .map(([, , to, , amount]) => [to, amount]);
  return { splitter, rawEvents, events, tip, transfers };
}

describe("a tip", () => {
  it.each([
    ["A", [fan, 100n, "hi"]],
    ["B", [fan, 100n, "hi"]],
    [
      "C",
      [
        fan,
        100n,
        "hi",
        [
          [ann, 70n],
          [bob, 30n],
        ],
      ],
    ],
  ])("is a tuple in generation %s", (generation, data) => {
    const { events, tip } = deploy({ generation });
    expect(events(tip({ message: "hi" })).at(-1)).toEqual(["tip", jarId, data]);
  });

  it("pays the fee first, escrows a held share and gives the last recipient the remainder", () => {
    const { splitter, events, tip, transfers } = deploy({ feeBps: 100 });
    const hash = tip({ amount: 10_099n, held: [ann] });

    expect(transfers(hash)).toEqual([
      [splitter.admin, 100n],
      [splitter.contractId, 6999n],
      [bob, 3000n],
    ]);
    expect(events(hash).at(-1)[2]).toMatchObject({
      amount: 10_099n,
      fee: 100n,
      breakdown: [
        [ann, 6999n, true],
        [bob, 3000n, false],
      ],
    });
  });

  it("leaves the fee with a tipper who is its payee", () => {
    const { splitter, tip, transfers } = deploy({ feeBps: 100 });
    expect(transfers(tip({ from: splitter.admin, amount: 10_099n }))).toEqual([
      [ann, 6999n],
      [bob, 3000n],
    ]);
  });

  it.each([
    [
      "A",
      ann,
      [
        [ann, 70n],
        [bob, 30n],
      ],
    ],
    ["B", ann, [[bob, 100n]]],
    ["C", bob, [[ann, 70n]]],
    ["v2", ann, [[bob, 100n]]],
    ["latest", ann, [[bob, 30n]]],
  ])("from a recipient is shared as generation %s shares it", (generation, from, paid) => {
    const { tip, transfers } = deploy({ generation });
    expect(transfers(tip({ from }))).toEqual(paid);
  });

  it("skips a share that rounds to nothing in generation A", () => {
    const { tip, transfers } = deploy({ generation: "A" });
    expect(transfers(tip({ amount: 1n }))).toEqual([[bob, 1n]]);
  });

  it("to oneself alone moves nothing in generation B and is refused later", () => {
    const solo = splitsOf([fan, 10_000]);
    const old = deploy({ generation: "B" }, solo);
    expect(old.events(old.tip())).toEqual([["tip", jarId, [fan, 100n, ""]]]);
    expect(() => deploy({}, solo).tip()).toThrow("Error(Contract, #30)");
  });

  it("keeps the bytes of a message that is not UTF-8 in older generations", () => {
    const { rawEvents, tip } = deploy({ generation: "B" });
    const message = Uint8Array.of(0xff, 0, 0xfe);
    const { value } = rawEvents(tip({ message })).at(-1);
    expect([...xdr.ScVal.fromXdr(value, "base64").vec[2].str.bytes]).toEqual([...message]);
  });

  it.each([
    ["latest", 3, { jarId: "@nobody" }],
    ["latest", 25, { amount: 0n }],
    ["latest", 26, { amount: -1n }],
    ["latest", 27, { amount: 3n }],
    ["latest", 8, { message: "é".repeat(141) }],
    ["latest", 36, { message: "a\0b" }],
    ["latest", 36, { message: Uint8Array.of(0xff) }],
    ["B", 5, { amount: 0n }],
    ["B", 5, { amount: 3n }],
    ["C", 13, { held: [bob] }],
  ])("is refused by generation %s with code %i", (generation, code, fields) => {
    expect(() => deploy({ generation }).tip(fields)).toThrow(
      expect.objectContaining({ name: "ContractError", code }),
    );
  });

  it("in a batch shares one transaction, and a refused batch leaves no gap in seq", () => {
    const { splitter, events } = deploy();
    const good = { jarId, amount: 100n };
    expect(() => splitter.tipMany(fan, [good, { jarId, amount: 0n }])).toThrow("#25");
    expect(() => splitter.tipMany(fan, [])).toThrow("#37");
    expect(() => splitter.tipMany(fan, Array(11).fill(good))).toThrow("#38");

    const tips = events(splitter.tipMany(fan, [good, good])).filter(([name]) => name === "tip");
    expect(tips.map(([, , { seq }]) => seq)).toEqual([1n, 2n]);
  });
});

describe("a jar", () => {
  const solo = splitsOf([cat, 10_000]);

  it.each([
    ["B", ann, 1, bob],
    ["C", ann, 1, [ann, bob]],
    ["v2", { owner: ann }, { count: 1 }, [ann, bob]],
    [
      "latest",
      { owner: ann, version: 1 },
      { count: 1, splits: solo, version: 1 },
      { previous_owner: ann, new_owner: bob, version: 1 },
    ],
  ])(
    "announces its changes in the layouts of generation %s",
    (generation, created, updated, transferred) => {
      const { splitter, events } = deploy({ generation });
      const hashes = [
        splitter.createJar({ jarId: "@new", owner: ann }),
        splitter.updateSplits("@new", solo),
        splitter.transferJar("@new", bob),
      ];
      expect(hashes.flatMap(events)).toEqual([
        ["jar_crtd", "@new", created],
        ["splits", "@new", updated],
        ["jar_xfer", "@new", transferred],
      ]);
    },
  );

  it("changes silently in generation A, which has no transfer", () => {
    const { splitter, events, tip, transfers } = deploy({ generation: "A" });
    expect(events(splitter.updateSplits(jarId, solo))).toEqual([]);
    expect(transfers(tip())).toEqual([[cat, 100n]]);
    expect(() => splitter.transferJar(jarId, bob)).toThrow("has no transfer_jar_ownership");
  });

  it("says nothing when its splits stay the same", () => {
    const { splitter, events } = deploy({}, solo);
    expect(events(splitter.updateSplits(jarId, solo))).toEqual([]);
  });

  it("frees its id when renamed or deleted", () => {
    const { splitter, events, tip } = deploy();
    expect(events(splitter.renameJar(jarId, "@next"))).toEqual([
      ["jar_rnm", jarId, { jar_id: jarId, new_jar_id: "@next", version: 1 }],
    ]);
    expect(() => tip()).toThrow("#3)");
    splitter.createJar({ jarId, owner: bob });
    expect(() => splitter.renameJar(jarId, "@next")).toThrow("#34");
    expect(events(splitter.deleteJar("@next"))).toEqual([
      ["jar_del", "@next", { jar_id: "@next", version: 1 }],
    ]);
    expect(() => tip({ jarId: "@next" })).toThrow("#3)");
  });

  it("is renamed under a single topic in generation v2", () => {
    const { splitter, events } = deploy({ generation: "v2" });
    expect(events(splitter.renameJar(jarId, "@next"))).toEqual([["jar_rnm", [jarId, "@next"]]]);
  });

  it.each([
    [2, { jarId }],
    [9, { jarId: "@Upper" }],
    [10, { splits: [] }],
    [6, { splits: Array(21).fill(solo[0]) }],
    [11, { splits: splitsOf([ann, 0], [bob, 10_000]) }],
    [7, { splits: splitsOf([ann, 5000], [ann, 5000]) }],
    [12, { splits: splitsOf([ann, 9999]) }],
  ])("is refused with code %i", (code, fields) => {
    expect(() => deploy().splitter.createJar({ jarId: "@new", owner: ann, ...fields })).toThrow(
      `#${code})`,
    );
  });

  it("stays as it was when a change names a malformed address", () => {
    const { splitter, tip, transfers } = deploy();
    const splits = splitsOf(["nobody", 10_000]);
    expect(() => splitter.updateSplits(jarId, splits)).toThrow(/address/i);
    expect(() => splitter.createJar({ jarId: "@new", owner: "nobody" })).toThrow(/address/i);
    expect(transfers(tip())).toEqual([
      [ann, 70n],
      [bob, 30n],
    ]);
    expect(() => tip({ jarId: "@new" })).toThrow("#3)");
  });
});

const RECORDINGS = new URL("../../../shared/data/tip-events/", import.meta.url);

describe.skipIf(!existsSync(RECORDINGS))("compared with what the real contract emitted", () => {
  const bytesOf = (events) =>
    events.map(({ contractId, topic, value }) => ({ contractId, topic, value }));

  function recording(name) {
    const { events } = JSON.parse(readFileSync(new URL(`${name}.json`, RECORDINGS), "utf8"));
    const { contractId, topic, value } = events.at(-1);
    return { events, contractId, jarId: decode(topic[1]), data: decode(value) };
  }

  it.each([
    ["tip-single-recipient", "latest"],
    ["tip-two-recipients", "latest"],
    ["tip-map-without-version-or-fee", "v2"],
  ])("%s is byte-equal in generation %s", (name, generation) => {
    const { events, contractId, jarId, data } = recording(name);
    const { from, amount, message, token, breakdown } = data;
    const asset = decode(events[0].topic[3]);
    const { splitter, rawEvents } = deploy({ generation, contractId, token, asset });
    splitter.seedJar({
      jarId,
      owner: ann,
      splits: breakdown.map(([to]) => ({ to, bps: 10_000 / breakdown.length })),
    });

    expect(bytesOf(rawEvents(splitter.tip({ from, jarId, amount, message })))).toEqual(
      bytesOf(events),
    );
  });

  it.each([
    ["jar-created", "latest"],
    ["jar-created-without-version", "v2"],
  ])("%s is byte-equal in generation %s", (name, generation) => {
    const { events, contractId, jarId, data } = recording(name);
    const { splitter, rawEvents } = deploy({ generation, contractId });
    expect(bytesOf(rawEvents(splitter.createJar({ jarId, owner: data.owner })))).toEqual(
      bytesOf(events),
    );
  });

  it.each([
    ["splits-updated", "latest"],
    ["splits-updated-count-only", "v2"],
  ])("%s is byte-equal in generation %s", (name, generation) => {
    const { events, contractId, jarId, data } = recording(name);
    const { splitter, rawEvents } = deploy({ generation, contractId });
    splitter.seedJar({ jarId, owner: ann });
    const splits = data.splits ?? splitsOf([ann, 5000], [bob, 5000]);
    expect(bytesOf(rawEvents(splitter.updateSplits(jarId, splits)))).toEqual(bytesOf(events));
  });
});
