import { StrKey } from "@stellar/stellar-sdk/base";
import { expect, it } from "vitest";
import { accountAddress, partyAddress } from "../../src/platform/stellar-address.ts";

const account = StrKey.encodeEd25519PublicKey(Buffer.alloc(32, 7));
const contract = StrKey.encodeContract(Buffer.alloc(32, 7));

it("cleans an address as people paste it", () => {
  expect(accountAddress.parse(` ${account.toLowerCase()}\n`)).toBe(account);
  expect(partyAddress.parse(` ${account.toLowerCase()}\n`)).toBe(account);
  expect(partyAddress.parse(`\t${contract.toLowerCase()} `)).toBe(contract);
});

it("does not take a contract for an account", () => {
  expect(accountAddress.safeParse(contract).success).toBe(false);
});

it.each([
  ["nothing", ""],
  ["a wrong checksum", "G".padEnd(56, "A")],
  ["a secret seed", StrKey.encodeEd25519SecretSeed(Buffer.alloc(32, 7))],
  ["a muxed account", StrKey.encodeMed25519PublicKey(Buffer.alloc(40, 7))],
  ["NUL", `${account.slice(0, 55)}\0`],
])("refuses %s", (_name, text) => {
  expect(accountAddress.safeParse(text).success).toBe(false);
  expect(partyAddress.safeParse(text).success).toBe(false);
});
