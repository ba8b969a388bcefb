import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { MOST_API_KEYS } from "../../src/accounts/api-keys/api-keys.ts";
import { DAY, MINUTE } from "../../src/platform/clock.ts";
import { startReceiver } from "../support/receiver.ts";
import { newMerchant, refusalOf, startEdge } from "./merchant-edge.ts";

let app;
beforeAll(async () => {
  app = await startEdge();
});
afterAll(() => app.close());

const keysOf = async ({ token }) => (await app.expectOk("GET", "/api-keys", { token })).apiKeys;
const statusWith = async (token) =>
  (await app.request("GET", "/v1/events", { root: true, token })).status;

it("shows a key once, and keeps it nowhere", async () => {
  const merchant = await newMerchant(app);
  const { key, ...shown } = merchant.apiKey;
  expect(key).toMatch(/^lbk_[\da-f]{64}$/);
  expect(await keysOf(merchant)).toEqual([{ ...shown, lastFour: key.slice(-4), lastUsedAt: null }]);

  expect(await statusWith(key)).toBe(200);
  const stored = await app.db.selectFrom("apiKeys").selectAll().execute();
  expect(JSON.stringify([stored, app.logLines])).not.toContain(key.slice(4, 24));
});

it("takes a key or a session under /v1, and a session alone everywhere else", async () => {
  const { apiKey, token } = await newMerchant(app);
  const wrong = `lbk_${"0".repeat(64)}`;
  expect(await Promise.all([apiKey.key, token, wrong, undefined].map(statusWith))).toEqual([
    200, 200, 401, 401,
  ]);

  const withKey = { token: apiKey.key };
  expect(
    (await app.request("POST", "/api-keys", { ...withKey, body: { name: "more" } })).status,
  ).toBe(401);
  expect((await app.request("GET", "/creators/me", withKey)).status).toBe(401);
});

it("notes the last use, once a minute", async () => {
  const merchant = await newMerchant(app);
  async function lastUseAfterUsing() {
    await merchant.ok("GET", "/events");
    return Date.parse((await keysOf(merchant))[0].lastUsedAt);
  }
  const first = await lastUseAfterUsing();
  expect(await lastUseAfterUsing()).toBe(first);
  app.clock.advance(MINUTE);
  expect(await lastUseAfterUsing()).toBeGreaterThanOrEqual(first + MINUTE);
});

it("refuses a key as soon as its owner, and nobody else, deletes it", async () => {
  const { apiKey, token } = await newMerchant(app);
  const remove = (token) => app.request("DELETE", `/api-keys/${apiKey.id}`, { token });
  expect(refusalOf(await remove((await app.signIn()).token))).toEqual([404, "API_KEY_NOT_FOUND"]);
  expect(await statusWith(apiKey.key)).toBe(200);
  expect((await remove(token)).status).toBe(204);
  expect(await statusWith(apiKey.key)).toBe(401);
});

it("replaces a key whose answer was lost, but never one that is in use", async () => {
  const owner = await app.signIn();
  const request = { token: owner.token, headers: { "idempotency-key": "1" }, body: { name: "k" } };
  const lost = (await app.expectOk("POST", "/api-keys", request)).apiKey;
  const seen = (await app.expectOk("POST", "/api-keys", request)).apiKey;
  expect(await keysOf(owner)).toHaveLength(1);
  expect([await statusWith(lost.key), await statusWith(seen.key)]).toEqual([401, 200]);
  const late = await app.request("POST", "/api-keys", request);
  expect(refusalOf(late)).toEqual([409, "IDEMPOTENCY_KEY_REUSED"]);
  expect(await statusWith(seen.key)).toBe(200);
});

it("holds the cap against requests that come together", async () => {
  const { token } = await app.signIn();
  const answers = await Promise.all(
    Array.from({ length: MOST_API_KEYS + 2 }, () =>
      app.request("POST", "/api-keys", { token, body: { name: "k" } }),
    ),
  );
  const refused = [409, "API_KEY_LIMIT_REACHED"];
  expect(answers.filter(({ status }) => status !== 201).map(refusalOf)).toEqual([refused, refused]);
});

it("erases keys, endpoints, events and deliveries with the account", async () => {
  const merchant = await newMerchant(app);
  await merchant.addEndpoint((await startReceiver()).url);
  await merchant.announce("mandate.created");
  await app.expectOk("DELETE", "/creators/me", { token: merchant.token });

  expect(await statusWith(merchant.apiKey.key)).toBe(401);
  for (const table of ["endpoints", "events", "deliveries"]) {
    expect(await app.db.selectFrom(table).selectAll().execute(), table).toEqual([]);
  }
});

it("keeps a placeholder that has a key from being pruned", async () => {
  const [merchant, idle] = [await newMerchant(app), await app.signIn()];
  app.clock.advance(300 * DAY);
  await app.jobs("placeholder pruner")[0].runOnce();
  expect([await statusWith(merchant.token), await statusWith(idle.token)]).toEqual([200, 401]);
});

it("counts requests by account, and failures by address without locking out a good key", async () => {
  const limited = await startEdge({ RATE_LIMIT_MAX: "8", BILLING_RATE_LIMIT: "40" });
  onTestFinished(() => limited.close());
  const first = await newMerchant(limited);
  const [secondKey, second] = [await newMerchant(limited, first), await newMerchant(limited)];
  const withBadKey = () => limited.request("GET", "/v1/events", { root: true, token: "lbk_0" });

  for (let n = 0; n < 40; n++) await first.ok("GET", "/events");
  expect(refusalOf(await secondKey.call("GET", "/events"))).toEqual([429, "TOO_MANY_REQUESTS"]);

  for (let n = 0; n < 8; n++) expect((await withBadKey()).status).toBe(401);
  expect(await withBadKey()).toMatchObject({
    status: 429,
    headers: { "retry-after": expect.stringMatching(/^\d+$/) },
  });
  expect((await second.call("GET", "/events")).status).toBe(200);

  limited.clock.advance(MINUTE);
  expect([(await first.call("GET", "/events")).status, (await withBadKey()).status]).toEqual([
    200, 401,
  ]);
});
