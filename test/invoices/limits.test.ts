import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { SECOND, unixSeconds } from "../../src/platform/clock.ts";
import { ADMIN, newAddress, startInvoices } from "./product.ts";

let app;
beforeAll(async () => {
  app = await startInvoices({
    RATE_LIMIT_PER_USER: "2",
    RATE_LIMIT_PER_CHANNEL: "3",
    INVOICES_RATE_LIMIT: "6",
    RATE_LIMIT_WINDOW_MS: "30000",
  });
});
beforeEach(() => app.clock.advance(31 * SECOND));
afterAll(() => app.close());

/** With no destination, since a request counts before it is validated. */
async function spend(address, { channel = "email", token = ADMIN } = {}) {
  const body = { stellar_address: address, channel };
  const { status, headers } = await app.call("POST", "/subscribe", { token, body });
  return `${status} ${headers["x-ratelimit-remaining"]}/${headers["x-ratelimit-limit"]}`;
}

it("counts by address and by channel, and reports the tighter budget", async () => {
  const [a, b, c] = [newAddress(), newAddress(), newAddress()];
  expect([await spend(a), await spend(a), await spend(a.toLowerCase())]).toEqual([
    "400 1/2",
    "400 0/2",
    "429 0/2",
  ]);
  expect([await spend(b), await spend(c)]).toEqual(["400 0/3", "429 0/3"]);
  expect(await spend(b, { channel: "sms" })).toBe("400 0/2");
});

it("says when to try again, as an instant", async () => {
  const test = () => app.call("POST", "/test-webhook", { token: ADMIN, body: { id: 1 } });
  const opened = unixSeconds(app.clock());
  await test();
  await test();
  const { status, headers, body } = await test();
  const retryAfter = Number(headers["x-ratelimit-reset"]);
  expect([status, body]).toEqual([429, { error: expect.any(String), retryAfter }]);
  expect(retryAfter).toBeGreaterThanOrEqual(opened + 30);

  app.clock.advance(retryAfter * SECOND - app.clock().getTime());
  expect((await test()).status).toBe(404);
});

it("slides, so that no 30 seconds hold more than the budget", async () => {
  const address = newAddress();
  const after = (seconds) => (app.clock.advance(seconds * SECOND), spend(address));
  expect([await after(0), await after(20), await after(11), await after(0)]).toEqual([
    "400 1/2",
    "400 0/2",
    "400 0/2",
    "429 0/2",
  ]);
  expect(await after(20)).toBe("400 0/2");
});

it("lets no stranger spend an address's budget, or the operator's share of a channel", async () => {
  const [address, eve] = [newAddress(), await app.party()];
  for (let count = 0; count < 3; count++) await spend(address, eve);
  expect(await spend(address)).toBe("400 1/2");
});

it("limits an IP address on every route, but not the operator or health", async () => {
  const statuses = [];
  for (let count = 0; count < 7; count++) {
    statuses.push((await app.call("GET", `/subscriptions/${newAddress()}`)).status);
  }
  expect(statuses).toEqual([401, 401, 401, 401, 401, 401, 429]);
  expect((await app.call("GET", "/analytics", { token: ADMIN })).status).toBe(200);
  expect((await app.call("GET", "/health")).body).toEqual({ status: "ok" });
});
