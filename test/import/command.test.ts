import { readdir } from "node:fs/promises";
import { afterAll, beforeAll, expect, it } from "vitest";
import { importFrom } from "../../src/cli/commands/import.ts";
import { startWorld } from "../support/app.ts";
import { scratchFolder } from "../support/database.ts";
import { runCommand } from "../support/process.ts";
import { startReceiver } from "../support/receiver.ts";
import { someWallet } from "../tips/world.ts";
import { KEY, SEALED_SECRET, startNovatip } from "./novatip.ts";

const timeout = 120_000;
const PASSWORD = "hunter2-of-novatip";
const owner = someWallet();

let novatip, world, url;
beforeAll(async () => {
  [novatip, world] = await Promise.all([startNovatip(), startWorld()]);
  url = novatip.url.replace("postgres@", `postgres:${PASSWORD}@`);
  await novatip.reset();
  await novatip.add("Creator", { id: "c1", walletAddress: owner, slug: "ada", jarId: "@ada" });
  const tip = { id: "t1", txHash: "ab", ledger: 5, fromAddress: owner, amount: "25000000" };
  await novatip.add("Tip", { ...tip, creatorId: "c1" });
  const hook = { id: "w1", creatorId: "c1", url: "http://example.com/", secret: SEALED_SECRET };
  await novatip.add("Webhook", hook);
  world.splitter.seedJar({ jarId: "@ada", owner });
});
afterAll(() => Promise.all([novatip.close(), world.rpc.close()]));

async function run(args, more = {}) {
  const settings = { WEBHOOK_ENCRYPTION_KEY: KEY, WEBHOOK_ALLOW_PRIVATE_HOSTS: "false", ...more };
  const ended = await runCommand(["import", ...args], { ...world.environment, ...settings }).ended;
  expect(ended.output).not.toContain("hunter2");
  return ended;
}

it("finishes on a second run what a silent chain left undone", { timeout }, async () => {
  const silent = await startReceiver((_request, response) => response.writeHead(503).end());
  expect(await run(["novatip", url], { SOROBAN_RPC_URL: silent.url })).toEqual({
    code: 3,
    output: expect.stringContaining("Run this again"),
  });

  const { code, output } = await run(["novatip", `${url}?schema=public`]);
  expect(code).toBe(0);
  expect(output).toContain("tips: 1 of 1");
  expect(output).toContain("jars on chain: 1 of 1");
  expect(output).toMatch(/webhook w1 .*must use https/);
  expect(output).toMatch(/worth \$2\.50\..*\nEvery creator's totals equal Novatip's\.\n/);
});

it("does not repeat a URL that is given in the wrong place", { timeout }, async () => {
  expect(await run([url, "novatip"])).toEqual({ code: 1, output: expect.stringMatching(/^Usage/) });
});

it.each([
  ["a wrong key", () => [["novatip", url], { WEBHOOK_ENCRYPTION_KEY: "02".repeat(32) }], "No conf"],
  [
    "Novatip's database as the target",
    () => [["novatip", url], { DATABASE_URL: url }],
    "only reads",
  ],
  ["another schema", () => [["novatip", `${url}?schema=other`]], "not a Novatip database"],
  [
    "a bare / in the password",
    () => [["novatip", url.replace(":hunter2", ":1/hunter2")]],
    "percent",
  ],
])("refuses %s, with nothing changed", { timeout }, async (_name, given, cause) => {
  const [args, more] = given();
  const DATA_DIR = await scratchFolder();
  const environment = { ...world.environment, DATA_DIR, DATABASE_URL: "", ...more };
  const { message } = await importFrom(environment, ...args).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).not.toContain("hunter2");
  expect(await readdir(DATA_DIR)).toEqual([]);
});
