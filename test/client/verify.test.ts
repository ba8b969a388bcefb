import { createHmac } from "node:crypto";
import { describe, expect, it, onTestFinished } from "vitest";
import {
  constructEvent,
  constructTipEvent,
  WebhookVerificationError,
} from "../../src/client/index.ts";
import { startApp } from "../support/app.ts";
import { startReceiver } from "../support/receiver.ts";
import { testWallet } from "../support/wallet.ts";

const SECRET = "whsec_c2VjcmV0IG9mIHRoZSBzaG9w";
const T = 1_800_000_000;
const now = new Date(T * 1000);
const event = { id: "evt_1", type: "charge.succeeded", data: { description: "Café ☕" } };
const body = JSON.stringify(event);

const digest = (t = T, text = body, secret = SECRET) =>
  createHmac("sha256", secret).update(`${t}.${text}`).digest("hex");
const header = (t = T, text = body, secret = SECRET) => `t=${t},v1=${digest(t, text, secret)}`;

function failureOf(verify) {
  try {
    verify();
  } catch (error) {
    expect(error).toBeInstanceOf(WebhookVerificationError);
    return error.code;
  }
}

describe("constructEvent", () => {
  const bytes = new TextEncoder().encode(body);
  const other = digest(T, body, "another secret");

  it.each([
    ["text", body, header()],
    ["a Buffer", Buffer.from(body), header()],
    ["a view into larger bytes", new TextEncoder().encode(`xx${body}`).subarray(2), header()],
    ["an ArrayBuffer", bytes.buffer, header()],
    ["the last of several signatures", body, `t=${T},v1=${other},v1=short,v0=x,v1=${digest()}`],
    ["the first of them, with spaces", body, ` v1=${digest()}, v1=${other}, t=${T} `],
    ["a header given as a list", body, [header()]],
    ["one signed 300 s ago", body, header(T - 300)],
  ])("accepts %s", (_name, rawBody, signature) => {
    expect(constructEvent(rawBody, signature, SECRET, { now })).toEqual(event);
  });

  it.each([
    ["a changed body", `${body} `, header(), "signature_mismatch"],
    ["another secret", body, `t=${T},v1=${other}`, "signature_mismatch"],
    ["a changed time", body, `t=${T + 1},v1=${digest()}`, "signature_mismatch"],
    ["a digest with a tail", body, `${header()}zz`, "signature_mismatch"],
    ["an empty digest", body, `t=${T},v1=`, "signature_mismatch"],
    ["one signed 301 s ago", body, header(T - 301), "timestamp_out_of_tolerance"],
    ["one from the future", body, header(T + 301), "timestamp_out_of_tolerance"],
    ["no header", body, undefined, "missing_header"],
    ["no time", body, `v1=${digest()}`, "malformed_header"],
    ["another scheme", body, `t=${T},v0=${digest()}`, "malformed_header"],
    ["a parsed body", event, header(), "invalid_body"],
    ["a body that is not JSON", "<p>", header(T, "<p>"), "invalid_body"],
  ])("refuses %s", (_name, rawBody, signature, code) => {
    expect(failureOf(() => constructEvent(rawBody, signature, SECRET, { now }))).toBe(code);
  });

  it.each(["", undefined])("refuses the secret %j, with which anyone could sign", (secret) => {
    expect(failureOf(() => constructEvent(body, header(T, body, ""), secret, { now }))).toBe(
      "missing_secret",
    );
  });

  it("takes another tolerance, and never reads a broken one as none", () => {
    const within = (toleranceSeconds) =>
      failureOf(() => constructEvent(body, header(T - 400), SECRET, { now, toleranceSeconds }));
    const stale = "timestamp_out_of_tolerance";
    expect([400, Infinity, 399, 0, NaN].map(within)).toEqual([
      undefined,
      undefined,
      stale,
      stale,
      stale,
    ]);
  });
});

it("constructTipEvent verifies a tip as the product sends it, with headers in any form", async () => {
  const app = await startApp();
  onTestFinished(() => app.close());
  const [receiver, creator] = [await startReceiver(), await app.creator("alice")];
  const { secret } = await app.addWebhook(creator, receiver.url);
  app.splitter.tip({
    from: testWallet().address,
    jarId: creator.jarId,
    amount: 25_000_000n,
    message: "☕",
  });
  await app.index();
  await app.deliver();

  const [{ body, headers }] = receiver.requests;
  const shouted = Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toUpperCase(), value]),
  );
  for (const form of [headers, new Headers(headers), shouted]) {
    expect(constructTipEvent(body, form, secret)).toMatchObject({
      event: "tip.received",
      amount: "2.50",
      message: "☕",
    });
  }
  expect(failureOf(() => constructTipEvent(body.replace("2.50", "9.50"), headers, secret))).toBe(
    "signature_mismatch",
  );
  expect(failureOf(() => constructTipEvent(body, {}, secret))).toBe("missing_header");
  const later = { now: new Date(Date.now() + 302_000) };
  expect(failureOf(() => constructTipEvent(body, headers, secret, later))).toBe(
    "timestamp_out_of_tolerance",
  );
});
