import { copyFile, mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  Account,
  Asset,
  Contract,
  Operation,
  StrKey,
  TransactionBuilder,
} from "@stellar/stellar-sdk/base";
import { afterAll, beforeAll, describe, expect, inject, it, onTestFinished, vi } from "vitest";
import { MINUTE } from "../../src/platform/clock.ts";
import { BUILD_FOLDER } from "../../src/web/build-folder.ts";
import { startApp } from "../support/app.ts";
import { testWallet } from "../support/wallet.ts";

vi.mock("../../src/web/build-folder.ts", () => ({ BUILD_FOLDER: join(inject("scratch"), "web") }));

const OTHER_CONTRACT = StrKey.encodeContract(new Uint8Array(32));
const BUDGET = 30;

let app;
beforeAll(async () => {
  await mkdir(join(BUILD_FOLDER, "assets"), { recursive: true });
  await copyFile("web/index.html", join(BUILD_FOLDER, "index.html"));
  await writeFile(join(BUILD_FOLDER, "assets/app-1a2b.js"), "plain");
  await writeFile(join(BUILD_FOLDER, "assets/app-1a2b.js.br"), "compressed");
  app = await startApp({ RATE_LIMIT_MAX: String(BUDGET) });
});
afterAll(() => app.close());

const visit = (url, { server } = app) => server.inject({ url, headers: { accept: "text/html" } });

describe("pages", () => {
  it("gives a link preview the creator's words, as text", async () => {
    const { token } = await app.creator("ada");
    const body = { displayName: "</title><script>$&", bio: '"><img src=x>' };
    await app.expectOk("PATCH", "/creators/me", { token, body });

    for (const url of ["/ada", "/@Ada", "/ada/", "/ada?utm_source=stream"]) {
      const page = await app.server.inject({ url });
      expect(page.statusCode).toBe(200);
      expect(page.body).toContain("<title>Support &lt;/title&gt;&lt;script&gt;$&amp; · Ledgerbell");
      expect(page.body).toContain('"og:description" content="&quot;&gt;&lt;img src=x&gt;"');
      expect(page.body).toContain('"og:url" content="http://localhost:3001/ada"');
      expect(page.headers["content-security-policy"]).toContain("script-src 'self';");
    }
  });

  it.each(["/nobody", "/%00", "/favicon.ico", "/sandbox", "/nobody/", "/ada/more/still"])(
    "answers %s with a 404: a page for a browser, and JSON for a program",
    async (url) => {
      const page = await visit(url);
      expect([page.statusCode, page.headers["content-type"]]).toEqual([
        404,
        "text/html; charset=utf-8",
      ]);
      expect((await app.server.inject({ url })).json().error.code).toBe("NOT_FOUND");
    },
  );

  it("serves the app's paths, and leaves the API's alone", async () => {
    for (const url of [
      "/",
      "/dashboard/webhooks/1",
      "/checkout/abc",
      "/overlay/ada",
      "/admin",
      "/admin/",
      "/onboarding/?utm_source=mail",
    ]) {
      expect([url, (await visit(url)).statusCode]).toEqual([url, 200]);
    }
    expect((await visit("/api/v1/nothing")).json().error.code).toBe("NOT_FOUND");
  });

  it("leaves the invoice API at the root when it is the only product", async () => {
    const alone = await startApp({
      TIP_SPLITTER_CONTRACT_ID: undefined,
      NOTIFICATIONS_CONTRACT_ID: OTHER_CONTRACT,
    });
    onTestFinished(() => alone.close());
    expect((await visit("/health", alone)).json()).toEqual({ status: "ok" });
    expect((await visit(`/preferences/${testWallet().address}`, alone)).statusCode).toBe(401);
    expect((await visit("/invoices", alone)).statusCode).toBe(200);
    expect((await visit("/dashboard", alone)).statusCode).toBe(404);
    expect((await alone.expectOk("GET", "/config")).products).toEqual({
      tips: false,
      invoices: true,
    });
  });

  it("serves assets compressed, for good, and outside the rate limit", async () => {
    const url = "/assets/app-1a2b.js";
    const { body, headers } = await app.server.inject({
      url,
      headers: { "accept-encoding": "br" },
    });
    expect([body, headers["content-encoding"]]).toEqual(["compressed", "br"]);
    expect(headers["cache-control"]).toBe("public, max-age=31536000, immutable");
    expect(headers["x-ratelimit-limit"]).toBeUndefined();
    expect((await app.server.inject({ url })).body).toBe("plain");
    expect((await visit("/assets/gone-3c4d.js")).statusCode).toBe(404);
  });

  it("tells the app its network, but neither the RPC URL nor of a test wallet", async () => {
    const config = await app.expectOk("GET", "/config");
    expect(config).toMatchObject({
      contractId: app.splitter.contractId,
      channels: ["webhook"],
      sandbox: false,
    });
    expect(JSON.stringify(config) + (await visit("/")).body).not.toContain(
      new URL(app.rpc.url).host,
    );
    expect(app.server.printRoutes({ commonPrefix: false })).not.toContain("sandbox/");
    const body = { address: testWallet().address };
    expect((await app.request("POST", "/sandbox/fund", { body })).status).toBe(404);
  });
});

describe("the RPC relay", () => {
  const relay = (method, params?) =>
    app.request("POST", "/rpc", { body: { jsonrpc: "2.0", id: 7, method, params } });

  function envelope(...operations) {
    const options = { fee: "100", networkPassphrase: app.chain.passphrase };
    const builder = new TransactionBuilder(new Account(testWallet().address, "0"), options);
    for (const operation of operations) builder.addOperation(operation);
    return { transaction: builder.setTimeout(0).build().toXdr() };
  }

  it("passes on a call of our contract, and no other transaction", async () => {
    const ours = new Contract(app.splitter.contractId).call("get_token");
    const { body } = await relay("simulateTransaction", envelope(ours));
    expect(body).toMatchObject({ id: 7, result: { results: [{ xdr: expect.any(String) }] } });

    const payment = { destination: testWallet().address, asset: Asset.native(), amount: "1" };
    for (const params of [
      envelope(new Contract(OTHER_CONTRACT).call("get_token")),
      envelope(Operation.payment(payment)),
      envelope(ours, ours),
      { transaction: "not XDR" },
    ]) {
      expect((await relay("sendTransaction", params)).status).toBe(400);
    }
  });

  it("refuses other methods, large requests and floods", async () => {
    app.clock.advance(MINUTE);
    expect((await relay("getEvents", { startLedger: 1000 })).status).toBe(400);
    expect((await relay("sendTransaction", { transaction: "A".repeat(33_000) })).status).toBe(413);
    for (let sent = 2; sent < BUDGET; sent++) expect((await relay("getHealth")).status).toBe(200);
    expect((await relay("getHealth")).body.error.code).toBe("RPC_RATE_LIMITED");
  });

  it("reports a node that is down without naming it", async () => {
    const down = await startApp();
    const { host } = new URL(down.rpc.url);
    await down.rpc.close();
    onTestFinished(() => down.close());
    const answer = await down.request("POST", "/rpc", {
      body: { jsonrpc: "2.0", id: 1, method: "getHealth" },
    });
    expect([answer.status, answer.body.error.code]).toEqual([503, "CHAIN_UNAVAILABLE"]);
    expect(answer.body.error.message).not.toContain(host);
  });
});
