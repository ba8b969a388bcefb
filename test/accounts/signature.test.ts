import { existsSync, readFileSync } from "node:fs";
import { StrKey } from "@stellar/stellar-sdk/base";
import { expect, it } from "vitest";
import { isSignedBy } from "../../src/accounts/sign-in.ts";

const vectorFile = new URL("../../../shared/data/vectors/sep53.json", import.meta.url);

it.skipIf(!existsSync(vectorFile))("agrees with the SEP-53 test vectors", () => {
  const { vectors } = JSON.parse(readFileSync(vectorFile, "utf8"));
  expect(vectors).not.toHaveLength(0);

  for (const { address, message, messageEncoding, signatureHex, signatureBase64 } of vectors) {
    const signed = messageEncoding === "utf8" ? message : Buffer.from(message, messageEncoding);
    expect(isSignedBy(address, signed, signatureHex)).toBe(true);
    expect(isSignedBy(address, signed, signatureBase64)).toBe(true);
    expect(isSignedBy(address, `${message}!`, signatureHex)).toBe(false);
  }
});

it("refuses the keyless account whose public key is the curve's identity", () => {
  const identity = Buffer.from("01".padEnd(64, "0"), "hex");
  const fitsAnyMessage = "01".padEnd(128, "0");
  expect(isSignedBy(StrKey.encodeEd25519PublicKey(identity), "text", fitsAnyMessage)).toBe(false);
});
