import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import * as client from "../../src/client/index.ts";
import { announce, answering } from "../admin/world.ts";
import { startApp } from "../support/app.ts";
import { startReceiver } from "../support/receiver.ts";

let app;
beforeAll(async () => {
  app = await startApp();
});
afterAll(() => app.close());

describe("changing a webhook", () => {
  const DISCORD = "https://discord.com/api/webhooks/1/token";
  const patch = ({ token }, { id }, body) =>
    app.request("PATCH", `/webhooks/${id}`, { token, body });

  it("sends what was waiting to the new URL, under the same secret", async () => {
    const [old, moved] = [await startReceiver(answering(503)), await startReceiver()];
    const creator = await app.signIn();
    const webhook = await app.addWebhook(creator, old.url);
    await announce(app, creator);
    await app.deliver();

    const { body } = await patch(creator, webhook, { enabled: true, url: ` ${moved.url} ` });
    expect(body.webhook).toMatchObject({ url: moved.url, failingSince: null });
    await app.expectOk("POST", `/webhooks/${webhook.id}/deliveries/resend`, creator);
    await app.deliver();
    const [request] = moved.requests;
    expect(() => new Webhook(webhook.secret).verify(request.body, request.headers)).not.toThrow();
  });

  it.each([
    ["https://hooks.example/", undefined, { url: DISCORD }, "discord"],
    [DISCORD, undefined, { url: "https://hooks.example/" }, "json"],
    ["https://relay.example/", "discord", { url: "https://relay.example/2" }, "discord"],
    [DISCORD, undefined, { format: "json" }, "json"],
    [DISCORD, undefined, { events: ["tip.received_other_token"] }, "discord"],
  ])("at %s with format %s by %j leaves it %s", async (url, format, changes, expected) => {
    const creator = await app.signIn();
    const { body } = await patch(creator, await app.addWebhook(creator, url, { format }), changes);
    expect(body.webhook).toMatchObject({ url, ...changes, format: expected });
  });

  it.each([
    [{ enabled: false, url: "hooks.example" }, "url"],
    [{ enabled: false, secret: "0123456789abcdef" }, "secret"],
    [{}, "enabled"],
  ])("by %j changes nothing, and names %s", async (changes, field) => {
    const creator = await app.signIn();
    const { status, body } = await patch(creator, await app.addWebhook(creator, DISCORD), changes);
    expect([status, body.error.message]).toEqual([400, expect.stringContaining(field)]);
    expect((await app.expectOk("GET", "/webhooks", creator)).webhooks[0].enabled).toBe(true);
  });
});

describe.each([
  ["/api/v1/webhooks", "secret", undefined],
  ["/v1/webhook_endpoints", "rotate_secret", { overlapSeconds: 3600 }],
])("a repeated request to %s", (base, rotatePath, rotation) => {
  async function post({ token }, path, key, body) {
    const options = { root: true, token, body, headers: { "idempotency-key": key } };
    const answer = await app.expectOk("POST", base + path, options);
    return answer.webhook ?? answer;
  }

  it("adds one webhook, and shows its secret each time to its owner alone", async () => {
    const [owner, body] = [await app.signIn(), { url: "https://hooks.example/" }];
    const [first, second] = await Promise.all([1, 2].map(() => post(owner, "", "key", body)));
    expect(second).toEqual(first);
    const others = [
      await post(owner, "", "another key", body),
      await post(owner, "", "key", { url: "https://hooks.example/other" }),
      await post(await app.signIn(), "", "key", body),
    ];
    expect(new Set([first, ...others].map(({ secret }) => secret)).size).toBe(4);
  });

  it("rotates once, and never brings back a secret that was replaced", async () => {
    const [owner, receiver] = [await app.signIn(), await startReceiver()];
    const added = await post(owner, "", "add", { url: receiver.url });
    const rotate = (key) => post(owner, `/${added.id}/${rotatePath}`, key, rotation);
    const lost = await rotate("first");
    expect(await rotate("first")).toEqual(lost);

    await post(owner, `/${added.id}/ping`, "ping", undefined);
    const [{ body, headers }] = receiver.requests;
    for (const { secret } of rotation ? [lost, added] : [lost]) {
      expect(() => new Webhook(secret).verify(body, headers)).not.toThrow();
    }
    const later = [await rotate("second"), await rotate("first")];
    expect(new Set([lost, ...later].map(({ secret }) => secret)).size).toBe(3);
  });
});

describe("the documented ways to verify", async () => {
  const page = await readFile("docs/webhooks.md", "utf8");
  const snippets = (language) =>
    [...page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "gs"))].map(([, code]) => code);
  const modules = { "ledgerbell/client": client, standardwebhooks: { Webhook } };
  const recipes = snippets("js").map((code) => {
    const source = code.replace(/import (.*) from (".*");/g, "const $1 = modules[$2];");
    return new Function("modules", "rawBody", "headers", "secret", `${source} return tip;`);
  });

  async function pingSignedWith(secret) {
    const [creator, receiver] = [await app.signIn(), await startReceiver()];
    const webhook = await app.addWebhook(creator, receiver.url, { secret });
    await app.expectOk("POST", `/webhooks/${webhook.id}/ping`, creator);
    return { ...receiver.requests[0], secret: webhook.secret };
  }

  const TEXTS = [
    "0123456789abcdef",
    "Grüße, 秘密 und 🎉🎉",
    "whsec_my-own-secret",
    " spaces around it ",
  ];

  it.each([undefined, "whsec_unpaddedBase64", ...TEXTS])(
    "work with the secret %j",
    async (chosen) => {
      const { body, headers, secret } = await pingSignedWith(chosen);
      expect(recipes.length).toBeGreaterThan(0);
      for (const recipe of recipes) {
        expect(recipe(modules, body, headers, secret).event).toBe("webhook.test");
        expect(() => recipe(modules, `${body} `, headers, secret)).toThrow();
      }
    },
  );

  it.each(TEXTS)("convert the secret %j in a shell", async (SECRET) => {
    const { body, headers } = await pingSignedWith(SECRET);
    const env = { PATH: process.env.PATH, SECRET };
    const converted = execFileSync("sh", ["-c", snippets("sh")[0]], { env, encoding: "utf8" });
    expect(new Webhook(converted.trim()).verify(body, headers).event).toBe("webhook.test");
  });
});
