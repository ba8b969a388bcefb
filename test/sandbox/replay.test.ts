import { Keypair, StrKey } from "@stellar/stellar-sdk";
import { describe, expect, test } from "vitest";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { emittedBy, string, u32 } from "../../src/sandbox/chain/sc-values.ts";
import { TipSplitter } from "../../src/sandbox/chain/tip-splitter.ts";
import { readEvents } from "../../src/sandbox/replay/read-events.ts";
import { survey } from "../../src/sandbox/replay/recording.ts";
import { report } from "../../src/sandbox/replay/report.ts";
import { eventsOf, ledgerbell, saved } from "./command.ts";

const from = Keypair.random().publicKey();
const contractAddress = StrKey.encodeContract(new Uint8Array(32).fill(7));

/** A chain on which each jar is created for a contract address, and gets a tip of 100. */
function tipped(jarIds, options = {}) {
  const chain = new LocalChain();
  const splitter = new TipSplitter(chain, options);
  for (const jarId of jarIds) {
    splitter.createJar({ jarId, owner: contractAddress });
    splitter.tip({ from, jarId, amount: 100n });
  }
  return { chain, splitter };
}

async function replay(...contents) {
  const files = await Promise.all(contents.map(saved));
  return (await ledgerbell(["sandbox", "--replay", ...files], { PORT: "unused" })).ended;
}

describe("the command", () => {
  test("books and delivers every tip of overlapping files, whatever the jars' owners and ids", async () => {
    const { chain, splitter } = tipped(["@alice", "@bob", "@admin", "My Jar"], {
      generation: "v2",
    });
    const early = eventsOf(chain);
    chain.skipLedgers(200_000);
    splitter.renameJar("@bob", "@carol");
    splitter.tip({ from, jarId: "@alice", amount: 2n ** 70n, message: "\u001b[2J" });
    splitter.tip({ from, jarId: "@carol", amount: 7n });
    const late = [...early.slice(-2), ...eventsOf(chain)];

    const { code, stdout, stderr } = await replay({ result: { events: late } }, { events: early });
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(stdout.match(/both signatures verified/g)).toHaveLength(6);
    expect(stdout).toContain(`'@alice': 2 tips worth ${2n ** 70n + 100n}\n`);
    expect(stdout).toContain("'@bob': 1 tip worth 100\n");
    expect(stdout).toContain("'@carol': 1 tip worth 7\n");
    expect(stdout).toContain("'My Jar': 1 tip worth 100\n");
    expect(stdout).toContain("Nobody can claim '@admin'");
    expect(stdout).toContain("4 × jar_crtd");
    expect(stdout).not.toContain("\u001b");
  });

  test("fails, and says why, for a tip in another token and an event that does not decode", async () => {
    const { chain, splitter } = tipped(["@alice"]);
    splitter.tip({ from, jarId: "@alice", amount: 5n, token: contractAddress });
    const broken = { name: "jar_crtd", topics: [string("@dave")], data: u32(1) };
    chain.submit([emittedBy(splitter.contractId, broken)]);

    const { code, stdout, stderr } = await replay(eventsOf(chain));
    expect(stderr.trim().split("\n  - ")).toEqual([
      "The replay failed:",
      expect.stringContaining(`is in ${contractAddress}`),
      "1 event could not be decoded.",
    ]);
    expect(stdout).toContain("'@alice': 1 tip worth 100\n");
    expect(code).toBe(1);
  });
});

describe("the files", () => {
  const events = eventsOf(tipped(["@alice"]).chain);

  test("may begin with a byte order mark and be out of order", async () => {
    const file = await saved(`\uFEFF${JSON.stringify(events.toReversed())}`);
    expect(await readEvents([file])).toEqual(events);
  });

  test.each([
    ["{", "it is not JSON"],
    [{ error: { code: -32600 } }, 'it must hold {"events"'],
    [[events[0], { ...events[1], txHash: "abc" }], "event 2: txHash: must be 64 hex"],
    [[{ ...events[0], ledger: 5 }], "event 1: ledger: is not the ledger"],
    [[events[0], { ...events[1], id: events[0].id }], `its event ${events[0].id} differs`],
  ])("are refused by name and cause (%#)", async (content, cause) => {
    const file = await saved(content);
    await expect(readEvents([file])).rejects.toThrow(`Cannot replay ${file}: ${cause}`);
  });

  test("must be of exactly one contract", () => {
    const others = eventsOf(tipped(["@bob"]).chain);
    expect(() => survey([...events, ...others])).toThrow("one contract at a time");
    expect(() => survey([])).toThrow("nothing to replay");
  });

  test.each(["A", "C", "latest"])("give contract and token in generation %s", (generation) => {
    const { chain, splitter } = tipped(["@alice"], { generation, token: contractAddress });
    expect(survey(eventsOf(chain))).toMatchObject({
      contractId: splitter.contractId,
      token: contractAddress,
      tips: [{ jarId: "@alice", from, amount: 100n }],
    });
  });
});

test("the report names wrong totals, and webhooks that are missing, unsigned or untrue", () => {
  const recording = survey(eventsOf(tipped(["@alice", "@bob", "@carol"]).chain));
  const [alice, bob, carol] = recording.tips;
  const webhook = (verified, body) => ({ verified, signatures: { standard: verified }, body });
  const { problems } = report(recording, {
    totals: new Map([["@alice", { totalTips: 1, totalAmountRaw: 99n }]]),
    renamed: [],
    webhooks: new Map([
      [bob.id, webhook(false, {})],
      [carol.id, webhook(true, { jarId: "@carol", from, amountRaw: "101" })],
    ]),
    undecodable: 0,
  });
  expect(problems).toEqual([
    `The webhook of tip ${alice.id} did not arrive.`,
    `The webhook of tip ${bob.id} has a wrong signature (standard).`,
    `The webhook of tip ${carol.id} names another jar, sender or amount.`,
    "'@alice' has 1 tip worth 99 in its totals, but 1 tip worth 100 in the files.",
  ]);
});
