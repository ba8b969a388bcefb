import { StrKey } from "@stellar/stellar-sdk/base";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { later, MINUTE, SECOND } from "../../src/platform/clock.ts";
import { testWallet } from "../support/wallet.ts";
import { HOST, outcome, startSignIn } from "./rig.ts";

let api;
beforeAll(async () => {
  api = await startSignIn();
});
afterAll(() => api.close());

const times = (count: number, work) => Promise.all(Array.from({ length: count }, work));
const rowsOf = (table: string, { address }) =>
  api.db.selectFrom(table).selectAll().where("wallet", "=", address).execute();

describe("signing in", () => {
  it("hands out a five-minute challenge that names the host and the wallet", async () => {
    const wallet = testWallet();
    const { message, nonce } = await api.challenge(wallet);

    expect(nonce).toMatch(/^tips\.example:8443\/[0-9a-f]{64}$/);
    expect(message.split("\n")).toEqual([
      "tips.example:8443 wants you to sign in with your Stellar account:",
      wallet.address,
      "",
      `Nonce: ${nonce}`,
      `Issued At: ${api.clock().toISOString()}`,
      `Expires At: ${later(api.clock(), 5 * MINUTE).toISOString()}`,
    ]);
  });

  it("takes the bare nonce or the whole message, and calls only the first sign-in new", async () => {
    const wallet = testWallet();
    const { nonce } = await api.challenge(wallet);
    const { message } = await api.challenge(wallet);

    const first = await api.answer(wallet, nonce);
    const second = await api.answer(wallet, message, { message });

    expect(first.body).toEqual({ jwt: expect.any(String), isNewUser: true });
    expect(second.body).toEqual({ jwt: expect.any(String), isNewUser: false });
  });

  it.each([
    ["base64", (hex) => Buffer.from(hex, "hex").toString("base64")],
    ["upper-case hex between spaces", (hex) => ` ${hex.toUpperCase()}\n`],
  ])("takes a signature in %s", async (_name, write) => {
    const wallet = testWallet();
    const { nonce } = await api.challenge(wallet);
    const signatureHex = write(wallet.sign(nonce));
    expect(outcome(await api.answer(wallet, nonce, { signatureHex }))).toBe("200");
  });

  it("reads an address in lower case between spaces as the same wallet", async () => {
    const { wallet, id } = await api.signIn();
    const typed = await api.signIn({ ...wallet, address: ` ${wallet.address.toLowerCase()} ` });
    expect(typed.id).toBe(id);
  });

  it("finishes on one server what began on another", async () => {
    const wallet = testWallet();
    const other = await api.startServer();
    const { body } = await other.answer(wallet, (await api.challenge(wallet)).nonce);
    expect(outcome(await api.request("GET", "/auth/me", { token: body.jwt }))).toBe("200");
  });

  it("gives concurrent first sign-ins one account", async () => {
    const wallet = testWallet();
    const challenges = await times(5, () => api.challenge(wallet));
    const answers = await Promise.all(challenges.map(({ nonce }) => api.answer(wallet, nonce)));

    expect(answers.map(outcome)).toEqual(Array(5).fill("200"));
    expect(answers.filter(({ body }) => body.isNewUser)).toHaveLength(1);
    expect(await rowsOf("accounts", wallet)).toHaveLength(1);
  });

  it("keeps no account, and the challenge, when the profile cannot be made", async () => {
    const wallet = testWallet();
    const { nonce } = await api.challenge(wallet);
    vi.spyOn(api.profiles, "create").mockRejectedValueOnce(new Error("disk full"));

    expect(outcome(await api.answer(wallet, nonce))).toBe("500 INTERNAL_SERVER_ERROR");
    expect(await rowsOf("accounts", wallet)).toEqual([]);
    expect((await api.answer(wallet, nonce)).body.isNewUser).toBe(true);
  });
});

describe("a challenge", () => {
  it("works once, even when the answer is sent several times at once", async () => {
    const wallet = testWallet();
    const { nonce, message } = await api.challenge(wallet);
    const answers = await times(4, () => api.answer(wallet, nonce));

    expect(answers.map(outcome).sort()).toEqual([
      "200",
      ...Array(3).fill("401 CHALLENGE_NOT_FOUND"),
    ]);
    await api.challenge(wallet);
    expect(outcome(await api.answer(wallet, nonce))).toBe("401 SIGNATURE_INVALID");
    expect(outcome(await api.answer(wallet, message, { message }))).toBe("401 NONCE_MISSING");
  });

  it("lasts five minutes, whatever the signed message says", async () => {
    const wallet = testWallet();
    const [inTime, late] = await times(2, () => api.challenge(wallet));
    const message = late.message.replace("Expires At: 2026", "Expires At: 2099");

    api.advance(5 * MINUTE - 1);
    expect(outcome(await api.answer(wallet, inTime.nonce))).toBe("200");
    api.advance(1);
    expect(outcome(await api.answer(wallet, late.nonce))).toBe("401 CHALLENGE_NOT_FOUND");
    expect(outcome(await api.answer(wallet, message, { message }))).toBe("401 CHALLENGE_NOT_FOUND");
  });

  it("belongs to the wallet that it was issued for", async () => {
    const [wallet, other] = [testWallet(), testWallet()];
    const { nonce } = await api.challenge(wallet);
    await api.challenge(other);

    const asOwner = await api.answer(other, nonce, { walletAddress: wallet.address });
    expect(outcome(asOwner)).toBe("401 SIGNATURE_INVALID");
    expect(outcome(await api.answer(other, nonce))).toBe("401 SIGNATURE_INVALID");
  });

  it("is checked for domain, nonce, expiry and signature, in that order", async () => {
    const wallet = testWallet();
    const { message: issued, nonce } = await api.challenge(wallet);
    const faults = [
      ["DOMAIN_MISMATCH", (text) => text.replace(HOST, "tips.example")],
      ["NONCE_MISSING", (text) => text.replace(nonce, "another")],
      ["INVALID_EXPIRY", (text) => `${text}\nExpires At: 2099-01-01T00:00:00.000Z`],
      ["CHALLENGE_EXPIRED", (text) => text.replace("Expires At: 2026", "Expires At: 2025")],
      ["SIGNATURE_INVALID", (text) => text],
    ];

    for (const [index, [code]] of faults.entries()) {
      const message = faults.slice(index).reduce((text, [, spoil]) => spoil(text), issued);
      expect(outcome(await api.answer(wallet, "other text", { message }))).toBe(`401 ${code}`);
    }
  });

  it.each([
    ["the host in upper case", HOST, HOST.toUpperCase(), "200"],
    ["a longer host", HOST, `not${HOST}`, "401 DOMAIN_MISMATCH"],
    ["no expiry", /\nExpires At.*/, "", "401 INVALID_EXPIRY"],
    [
      "an impossible expiry",
      "Expires At: 2026-10-07",
      "Expires At: 2027-02-30",
      "401 INVALID_EXPIRY",
    ],
  ])("is answered with %s", async (_name, from, to, expected) => {
    const wallet = testWallet();
    const message = (await api.challenge(wallet)).message.replace(from, to);
    expect(outcome(await api.answer(wallet, message, { message }))).toBe(expected);
  });

  it("outlives other callers' requests and wrong answers", async () => {
    const [wallet, stranger] = [testWallet(), testWallet()];
    const { nonce } = await api.challenge(wallet);

    await times(20, () => api.challenge(wallet));
    await times(3, () => api.answer(stranger, nonce, { walletAddress: wallet.address }));

    expect(await rowsOf("challenges", wallet)).toHaveLength(5);
    expect(outcome(await api.answer(wallet, nonce))).toBe("200");
  });

  it("leaves time to sign, in bounded storage, while others keep asking", async () => {
    const wallet = testWallet();
    for (let round = 0; round < 24; round++) {
      const [{ message }] = await times(3, () => api.challenge(wallet));
      const expiresAt = new Date(message.split("Expires At: ")[1]);
      expect(expiresAt - api.clock()).toBeGreaterThan(150 * SECOND);
      expect((await rowsOf("challenges", wallet)).length).toBeLessThanOrEqual(7);
      api.advance(30 * SECOND);
    }

    await times(10, () => api.challenge(wallet));
    const { nonce } = await api.challenge(wallet);
    api.advance(150 * SECOND);
    await times(10, () => api.challenge(wallet));
    expect(outcome(await api.answer(wallet, nonce))).toBe("200");
  });

  it("is cleared after expiry by any wallet's next request", async () => {
    await times(10, () => api.challenge(testWallet()));
    api.advance(5 * MINUTE);
    const { nonce } = await api.challenge(testWallet());
    expect(await api.db.selectFrom("challenges").select("nonce").execute()).toEqual([{ nonce }]);
  });
});

describe("bad input", () => {
  it.each([
    ["a wrong checksum", "G".padEnd(56, "A")],
    ["a contract", StrKey.encodeContract(Buffer.alloc(32))],
  ])("refuses %s as INVALID_ACCOUNT on both routes", async (_name, walletAddress) => {
    for (const [path, body] of [
      ["/auth/challenge", { walletAddress }],
      ["/auth/verify", { walletAddress, signatureHex: "0".repeat(128) }],
    ]) {
      expect(outcome(await api.request("POST", path, { body }))).toBe("400 INVALID_ACCOUNT");
    }
  });

  it.each([
    ["walletAddress", "GSHORT"],
    ["walletAddress", 7],
    ["walletAddress", "\0".padStart(56, "G")],
    ["walletAddress", "\ud800".padStart(56, "G")],
    ["message", ""],
    ["message", "x".repeat(2049)],
    ["message", "a\0b"],
    ["message", "a\udc00b"],
    ["signatureHex", undefined],
    ["signatureHex", "z".repeat(128)],
    ["signatureHex", "\0".repeat(128)],
    ["signatureHex", "\ud800".repeat(128)],
    ["signatureHex", Buffer.alloc(63).toString("base64")],
  ])("names a bad %s in a 400 (case %#)", async (field, value) => {
    const { status, body } = await api.answer(testWallet(), "text", { [field]: value });
    expect(status).toBe(400);
    expect(Object.keys(body.error.fieldErrors)).toEqual([field]);
  });
});
