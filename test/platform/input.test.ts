import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { z } from "zod";
import { ignoredField } from "../../src/platform/http/fields.ts";
import { fieldError, refusalIn } from "../../web/api/error.ts";
import { startApp } from "../support/app.ts";
import { testWallet } from "../support/wallet.ts";
import { startBareServer } from "./server-rig.ts";

let app, ada;
beforeAll(async () => {
  app = await startApp();
  ada = await app.creator("ada");
});
afterAll(() => app.close());

/** A function that posts a body to a route with that schema, and returns the response. */
async function routeTaking(body) {
  const { server } = await startBareServer();
  server.post("/", { schema: { body, response: { 200: z.unknown() } } }, ({ body }) => body);
  return (payload) => server.inject({ method: "POST", url: "/", payload });
}

describe("input that a route does not know", () => {
  it.each([
    ["POST", "/api/v1/webhooks", { url: "https://a.example", colour: 1 }, "colour"],
    ["PATCH", "/api/v1/creators/me", { bio: "Hello", display_name: "Ada" }, "display_name"],
    ["GET", "/v1/charges?form=2027-01-01", undefined, "form"],
    ["GET", "/api/v1/analytics/totals?days=7", undefined, "days"],
    ["DELETE", "/api/v1/creators/me", { dryRun: true }, "dryRun"],
  ])("is refused by name in %s %s", async (method, path, body, field) => {
    const answer = await app.request(method, path, { token: ada.token, body, root: true });
    expect(answer.status).toBe(400);
    expect(answer.body.error.message).toMatch(new RegExp(`^${field} is not a \\w+ of this`));
    expect(Object.keys(answer.body.error.fieldErrors)).toEqual([field]);
  });

  it("is refused at any depth, however the schema is wrapped", async () => {
    const point = z.object({ x: z.int() });
    const post = await routeTaking(
      z
        .object({
          list: z.array(point).default([]),
          either: z.union([z.string(), point]).optional(),
          named: z.record(z.string(), point).optional(),
          before: z.preprocess((value) => value, point).optional(),
          after: point.transform(({ x }) => x).optional(),
        })
        .refine(() => true)
        .nullish(),
    );
    const odd = { x: 1, y: 2 };
    const body = { list: [odd], either: odd, named: { a: odd }, before: odd, after: odd };
    expect((await post(body)).json().error.message.match(/\S+\.y/g)).toEqual([
      "list.0.y",
      "either.y",
      "named.a.y",
      "before.y",
      "after.y",
    ]);
    expect((await post({ after: { x: 1 } })).json()).toEqual({ list: [], after: 1 });
  });

  it("is taken where the route says so", async () => {
    const post = await routeTaking(z.object({ old: ignoredField, free: z.looseObject({}) }));
    expect((await post({ old: [1], free: { any: 1 } })).statusCode).toBe(200);
  });

  it("leaves the sign-in of Novatip's first clients working", async () => {
    const { address: walletAddress, sign } = testWallet();
    const { nonce } = await app.expectOk("POST", "/auth/challenge", { body: { walletAddress } });
    const body = { walletAddress, signatureHex: sign(nonce), publicKeyHex: "00".repeat(32) };
    expect((await app.request("POST", "/auth/verify", { body })).status).toBe(200);
  });

  it("does not spoil a link from a mail, or the API reference", async () => {
    const tracked = "utm_source=mail&fbclid=1";
    const link = await app.request("GET", `/creators/email/verify?token=a.b.c&${tracked}`);
    const plain = await app.request("GET", "/creators/email/verify?token=a.b.c");
    expect(link.text).toBe(plain.text);
    expect((await app.server.inject(`/api/docs?${tracked}`)).statusCode).toBe(200);
  });
});

it("takes an API path with a trailing slash", async () => {
  const { creator } = await app.expectOk("GET", "/creators/ada/");
  expect(creator.slug).toBe("ada");
  expect((await app.request("GET", "/webhooks/?limit=1", { token: ada.token })).status).toBe(200);
});

describe("a refusal", () => {
  it.each([
    [z.string(), undefined, "is required"],
    [z.string(), 1, "must be text"],
    [z.int(), 1.5, "must be a whole number"],
    [z.coerce.number(), "many", "must be a number"],
    [z.boolean(), "yes", "must be true or false"],
    [z.string().min(1), "", "must not be empty"],
    [z.string().max(2), "abc", "must have at most 2 characters"],
    [z.string().length(56), "G", "must have exactly 56 characters"],
    [z.array(z.int()).max(1), [1, 2], "must have at most 1 item"],
    [z.int().max(10_000), 10_001, "must be at most 10,000"],
    [z.int().positive(), 0, "must be more than 0"],
    [z.enum(["day", "week", "month"]), "year", "must be day, week or month"],
    [z.url(), "example", "must be a URL, such as https://example.com"],
    [z.string().regex(/^\d+$/), "x", "is not well formed"],
    [z.string().regex(/^\d+$/, "must be digits"), "x", "must be digits"],
  ])("is in plain words (%#)", async (field, size, problem) => {
    const { error } = (await (await routeTaking(z.object({ size: field })))({ size })).json();
    expect(error).toMatchObject({ message: `size ${problem}.`, fieldErrors: { size: [problem] } });
  });

  it("reads in the web app without the API's names", async () => {
    const body = { slug: "a", displayName: "a".repeat(81) };
    const { status, text } = await app.request("POST", "/creators/claim", { ...ada, body });
    const error = await refusalIn(new Response(text, { status }));
    expect(error.message).toBe(
      "The name must have at least 3 characters. The display name must have at most 80 characters.",
    );
    expect(fieldError(error, "displayName")).toBe("This must have at most 80 characters.");
  });
});
