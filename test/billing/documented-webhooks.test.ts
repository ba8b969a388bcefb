import { exec } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import * as client from "../../src/client/index.ts";
import { startReceiver } from "../support/receiver.ts";
import { newMerchant, startEdge } from "./merchant-edge.ts";

const page = await readFile("docs/billing-webhooks.md", "utf8");
const snippets = (language) =>
  [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, code]) => code);

let app;
beforeAll(async () => {
  app = await startEdge();
});
afterAll(() => app.close());

it("makes a key, adds an endpoint and lists events with the page's commands", async () => {
  const LEDGERBELL_URL = await app.server.listen({ host: "127.0.0.1", port: 0 });
  const env = { PATH: process.env.PATH, LEDGERBELL_URL, SESSION: (await app.signIn()).token };
  const run = async (command) => JSON.parse((await promisify(exec)(command, { env })).stdout);
  const [makeKey, addEndpoint, listEvents] = snippets("sh");

  env.API_KEY = (await run(makeKey)).apiKey.key;
  expect((await run(addEndpoint)).secret).toMatch(/^whsec_/);
  expect(await run(listEvents)).toEqual({ data: [], nextCursor: null });
});

it("accepts a real webhook, and refuses a changed one, with the page's handler", async () => {
  const [receiver, merchant] = [await startReceiver(), await newMerchant(app)];
  const { secret } = await merchant.addEndpoint(receiver.url);
  await merchant.announce("charge.succeeded");
  await app.deliver();

  const source = snippets("js")[0]
    .replace(/import (.*) from "ledgerbell\/client"/, "const $1 = client")
    .replace("export ", "return ");
  const log = vi.fn();
  const handle = new Function("client", "process", "console", source)(
    client,
    { env: { WEBHOOK_SECRET: secret } },
    { log },
  );
  const [{ headers, body }] = receiver.requests;
  const statusOf = async (body) =>
    (await handle(new Request(receiver.url, { method: "POST", headers, body }))).status;
  expect([await statusOf(body), await statusOf(`${body} `)]).toEqual([200, 400]);
  expect(log).toHaveBeenCalledOnce();
});

it("lists every type of event", () => {
  expect(client.BILLING_EVENT_TYPES.filter((type) => !page.includes(`| \`${type}\``))).toEqual([]);
});
