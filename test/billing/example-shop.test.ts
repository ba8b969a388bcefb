import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, it, onTestFinished } from "vitest";
import { startReceiver } from "../support/receiver.ts";
import { testWallet } from "../support/wallet.ts";
import { newMerchant, startEdge } from "./merchant-edge.ts";

async function startShop(environment) {
  const child = spawn(
    process.execPath,
    ["--conditions=ledgerbell-source", "--import=tsx", "examples/shop/server.ts"],
    { env: { ...environment, PORT: "0" }, stdio: ["ignore", "pipe", "inherit"] },
  );
  const ended = once(child, "close");
  onTestFinished(async () => {
    child.kill();
    await ended;
  });
  const shop = { output: "" };
  child.stdout.on("data", (chunk) => (shop.output += chunk));
  await expect.poll(() => shop.output).toContain("\n");
  return Object.assign(shop, { url: /http:\S+/.exec(shop.output)[0] });
}

it("takes an order, and ships it once when it is paid, though the event comes twice", async () => {
  const app = await startEdge();
  onTestFinished(() => app.close());
  const merchant = await newMerchant(app, await app.creator("potter"));
  await app.index();
  // The shop needs the secret to start, and the endpoint needs the shop's port.
  const endpoint = await merchant.addEndpoint((await startReceiver()).url);
  const shop = await startShop({
    LEDGERBELL_URL: await app.server.listen({ host: "127.0.0.1", port: 0 }),
    LEDGERBELL_API_KEY: merchant.apiKey.key,
    LEDGERBELL_WEBHOOK_SECRET: endpoint.secret,
  });
  const path = `/webhook_endpoints/${endpoint.id}`;
  await merchant.ok("PATCH", path, { url: `${shop.url}/webhooks` });
  const orders = async () => (await fetch(`${shop.url}/orders`)).json();

  const opened = await fetch(`${shop.url}/orders`, { method: "POST", redirect: "manual" });
  const [mandate] = (await merchant.ok("GET", "/mandates")).data;
  expect([opened.status, opened.headers.get("location")]).toEqual([303, mandate.checkoutUrl]);

  const body = JSON.stringify({
    id: "1",
    type: "charge.succeeded",
    data: { mandateId: mandate.id },
  });
  expect((await fetch(`${shop.url}/webhooks`, { method: "POST", body })).status).toBe(400);
  await app.deliver();
  expect(await orders()).toEqual([{ id: mandate.metadata.orderId, status: "open" }]);

  const { jarId, amountRaw, reference: message } = mandate;
  app.splitter.tip({ from: testWallet().address, jarId, amount: BigInt(amountRaw), message });
  await app.index();
  await app.deliver();
  const [paid] = (await merchant.ok("GET", "/events?type=charge.succeeded")).data;
  expect(await orders()).toMatchObject([{ status: "shipped", txSignature: paid.data.txSignature }]);

  await merchant.ok("POST", `/events/${paid.id}/resend`);
  await app.deliver();
  const attempts = (await merchant.ok("GET", `${path}/deliveries`)).data;
  expect(
    attempts.filter(({ eventId }) => eventId === paid.id).map(({ response }) => response),
  ).toEqual(["duplicate", "ok"]);
  expect(shop.output.match(/Shipping/g)).toHaveLength(1);
});
