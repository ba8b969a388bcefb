import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { Keypair } from "@stellar/stellar-sdk/base";
import { expect, inject, it, onTestFinished } from "vitest";
import { freePort } from "../../src/sandbox/free-port.ts";
import { startWorld } from "../support/app.ts";
import { startServer } from "../support/process.ts";
import { launchChromium } from "./site.ts";
import { openTab } from "./tab.ts";
import { approveIn, windowWallets } from "./window-wallets.ts";

const DOLLAR = 10_000_000n;

it("follows a tip through a restart of the server, and books it once", async () => {
  // Where the command looks for the web app.
  await symlink(inject("buildFolder"), join(inject("command"), "../../web/public"));
  const { chain, splitter, rpc, environment } = await startWorld();
  onTestFinished(() => rpc.close());
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const settings = { ...environment, PORT: String(port), API_BASE_URL: url };
  const first = await startServer(settings);

  const { token, wallet } = await first.signIn();
  splitter.createJar({ jarId: "@ada", owner: wallet.address });
  chain.closeLedger();
  await first.expectOk("POST", "/creators/claim", { token, body: { slug: "ada" } });
  const payer = Keypair.random();
  chain.accounts.fund(payer.publicKey());
  splitter.tokenContract.mint(payer.publicKey(), 20n * DOLLAR);

  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const before = windowWallets(payer, chain.passphrase);
  const page = await openTab(browser, url, "/ada", { before, refusals: ["net::ERR_", 503] });
  await page.getByLabel("Message").fill("Through thick and thin");
  await page.press("Tip $5.00");
  await approveIn(page, "Albedo");
  await approveIn(page);
  await expect.poll(() => chain.queue.isEmpty).toBe(false);

  first.child.kill("SIGTERM");
  await first.ended;
  chain.closeLedger();
  await page.shows("Confirming…");
  const second = await startServer(settings);

  await page.shows("Your $5.00 tip to @ada went through.");
  await page.getByRole("listitem").getByText("Through thick and thin").waitFor();
  const { recentTips } = await second.expectOk("GET", "/resolve/ada");
  expect(recentTips).toHaveLength(1);
  expect(splitter.tokenContract.balance(payer.publicKey())).toBe(15n * DOLLAR);
});
