import { createDecoder, createSigner } from "fast-jwt";
import { afterAll, beforeAll, expect, it } from "vitest";
import { DAY, SECOND, unixSeconds } from "../../src/platform/clock.ts";
import { testWallet } from "../support/wallet.ts";
import { outcome, SECRET, startSignIn } from "./rig.ts";

let api;
beforeAll(async () => {
  api = await startSignIn();
});
afterAll(() => api.close());

const claimsOf = createDecoder();
const signed = (claims, options = {}) => createSigner({ key: SECRET, ...options })(claims);
const postNote = (token, body = { note: "hello" }) =>
  api.request("POST", "/private/notes", { token, body });

it("issues an HS256 token with the five claims that clients read", async () => {
  const { token, id, wallet } = await api.signIn();
  const iat = unixSeconds(api.clock());
  const { header, payload } = createDecoder({ complete: true })(token);

  expect(header).toEqual({ alg: "HS256", typ: "JWT" });
  expect(payload).toEqual({
    sub: id,
    wallet: wallet.address,
    slug: "newcomer",
    iat,
    exp: iat + 86_400,
    jti: expect.any(String),
    gen: 0,
  });
});

it("shows the profile as it is now at /auth/me", async () => {
  const { token, id } = await api.signIn();
  const profile = { slug: "renamed", emailVerifiedAt: "2026-10-08T00:00:00.000Z" };
  await api.db.updateTable("testProfiles").set(profile).where("id", "=", id).execute();

  const { user } = await api.expectOk("GET", "/auth/me", { token });
  const { sub, wallet, iat, exp } = claimsOf(token);
  expect(user).toEqual({ sub, wallet, iat, exp, ...profile });
});

it("gives a guarded route its session, and marks it as guarded", async () => {
  const { token, id, wallet } = await api.signIn();
  const { iat, exp } = claimsOf(token);

  expect((await postNote(token)).body).toEqual({
    session: {
      id: expect.any(String),
      generation: 0,
      accountId: id,
      wallet: wallet.address,
      issuedAt: new Date(iat * SECOND).toISOString(),
      expiresAt: new Date(exp * SECOND).toISOString(),
    },
    security: [{ session: [] }],
  });
});

it("asks for a session before it validates", async () => {
  const { token } = await api.signIn();
  expect(outcome(await postNote(undefined, {}))).toBe("401 UNAUTHORIZED");
  expect(outcome(await postNote(token, {}))).toBe("400 BAD_REQUEST");
});

it("treats a bad token as none where a token is optional", async () => {
  const { token, wallet } = await api.signIn();
  expect(await api.expectOk("GET", "/open", { token })).toEqual({ wallet: wallet.address });
  expect(await api.expectOk("GET", "/open", { token: "nonsense" })).toEqual({});
  expect(await api.expectOk("GET", "/open")).toEqual({});
});

it("ends a session at its expiry", async () => {
  const { token } = await api.signIn();
  api.advance(DAY - SECOND);
  expect(outcome(await postNote(token))).toBe("200");
  api.advance(SECOND);
  expect(outcome(await postNote(token))).toBe("401 UNAUTHORIZED");
});

it("refuses a deleted account's token, also after the wallet signs in again", async () => {
  const { token, id, wallet } = await api.signIn();
  await api.db.deleteFrom("accounts").where("id", "=", id).execute();
  expect(outcome(await postNote(token))).toBe("401 UNAUTHORIZED");

  const again = await api.signIn(wallet);
  expect(outcome(await postNote(again.token))).toBe("200");
  expect(outcome(await postNote(token))).toBe("401 UNAUTHORIZED");
});

const signOut = (token: string, body?) => api.request("POST", "/auth/logout", { token, body });
const statusOf = async (token: string, server = api) =>
  (await server.request("GET", "/auth/me", { token })).status;

it("ends a signed-out session in every process, and no other session", async () => {
  const other = await api.startServer();
  const { token, wallet } = await api.signIn();
  const { token: sameSecond } = await api.signIn(wallet);
  expect(await statusOf(token, other)).toBe(200);

  expect((await signOut(token)).status).toBe(204);
  expect([await statusOf(token), await statusOf(token, other)]).toEqual([401, 401]);
  expect(await statusOf(sameSecond)).toBe(200);
  expect(await statusOf((await api.signIn(wallet)).token)).toBe(200);
});

it("ends all of a wallet's sessions at once, and lets it sign in again", async () => {
  const { token, wallet } = await api.signIn();
  const [stolen, stranger] = [await api.signIn(wallet), await api.signIn()];

  expect((await signOut(token, { everywhere: true })).status).toBe(204);
  expect([await statusOf(token), await statusOf(stolen.token)]).toEqual([401, 401]);
  expect(await statusOf(stranger.token)).toBe(200);
  expect(await statusOf((await api.signIn(wallet)).token)).toBe(200);
});

it("keeps the sessions of release 0.1.0 until they are ended, in either way", async () => {
  const { sub, wallet, slug, iat, exp } = claimsOf((await api.signIn()).token);
  const [first, second, third] = [1, 2, 3].map((age) =>
    signed({ sub, wallet, slug, iat: iat - age, exp }),
  );

  await signOut(first);
  expect([await statusOf(first), await statusOf(second)]).toEqual([401, 200]);
  await signOut(second, { everywhere: true });
  expect(await statusOf(third)).toBe(401);
});

it("forgets an ended session once its token has expired", async () => {
  await signOut((await api.signIn()).token);
  api.advance(DAY);
  const { token, id } = await api.signIn();
  await signOut(token);

  const kept = await api.db.selectFrom("endedSessions").select("accountId").execute();
  expect(kept).toEqual([{ accountId: id }]);
});

it("honours a token signed elsewhere with the same secret, for an imported id", async () => {
  const [id, wallet] = ["cm1x2y3z40000abcd1234efgh", testWallet().address];
  await api.db.insertInto("accounts").values({ id, wallet, createdAt: api.clock() }).execute();
  const iat = unixSeconds(api.clock());
  const token = signed({ sub: id, wallet, slug: "ada", iat, exp: iat + 60 });

  expect((await postNote(token)).body.session.accountId).toBe(id);
});

it.each([
  ["alg: none", (claims) => createSigner({ algorithm: "none" })(claims)],
  ["another algorithm", (claims) => signed(claims, { algorithm: "HS512" })],
  ["another secret", (claims) => signed(claims, { key: "x".repeat(32) })],
  ["a purpose", (claims) => signed({ ...claims, purpose: "creator-email-verification" })],
  ["a null purpose", (claims) => signed({ ...claims, purpose: null })],
  ["no expiry", (claims) => signed({ ...claims, exp: undefined })],
  ["another wallet", (claims) => signed({ ...claims, wallet: testWallet().address })],
  ["no readable parts", () => "a.b.c"],
])("refuses a token with %s", async (_name, makeToken) => {
  const claims = claimsOf((await api.signIn()).token);
  expect(outcome(await postNote(signed(claims)))).toBe("200");
  expect(outcome(await postNote(makeToken(claims)))).toBe("401 UNAUTHORIZED");
});
