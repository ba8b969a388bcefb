import { createHmac } from "node:crypto";
import fc from "fast-check";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import {
  generateSecret,
  legacyDigest,
  standardSignature,
} from "../../src/delivery/channels/webhook/signature.ts";

const body = '{"message":"merci ☕"}';

function signedHeaders(secret) {
  const timestamp = Math.floor(Date.now() / 1000);
  return {
    "webhook-id": "msg_1",
    "webhook-timestamp": String(timestamp),
    "webhook-signature": standardSignature(secret, "msg_1", timestamp, body),
  };
}

test("generates a different secret of 24 bytes each time", () => {
  expect(generateSecret()).toMatch(/^whsec_[A-Za-z0-9+/]{32}$/);
  expect(generateSecret()).not.toBe(generateSecret());
});

test.each([24, 25, 26, 64])("the reference library verifies a key of %i bytes", (length) => {
  const secret = `whsec_${Buffer.alloc(length, 0xfb).toString("base64")}`;
  const verifier = new Webhook(secret);
  expect(verifier.verify(body, signedHeaders(secret))).toEqual(JSON.parse(body));
  expect(() => verifier.verify(`${body} `, signedHeaders(secret))).toThrow();
});

test.each([
  "0123456789abcdef",
  "whsec_",
  "whsec_not base64 at all!",
  "whsec_abcde",
  "clé très secrète",
])("keys the secret %j by its text", (secret) => {
  const verifier = new Webhook(new TextEncoder().encode(secret), { format: "raw" });
  expect(verifier.verify(body, signedHeaders(secret))).toEqual(JSON.parse(body));
});

test("matches the standard's published vector", () => {
  const secret = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw";
  const id = "msg_p5jXN8AQM9LWM0D4loKWxJek";
  expect(standardSignature(secret, id, 1614265330, '{"test": 2432232314}')).toBe(
    "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
  );
});

test("signs as Node's HMAC does, with keys shorter and longer than a block", () => {
  const text = fc.string({ unit: "binary", maxLength: 300, size: "max" });
  const secret = fc.oneof(
    text,
    fc.integer({ min: 62, max: 66 }).map((n) => "k".repeat(n)),
  );
  fc.assert(
    fc.property(secret, text, text, (key, prefix, body) => {
      expect(legacyDigest(key, body, prefix)).toBe(
        createHmac("sha256", key)
          .update(prefix + body)
          .digest("hex"),
      );
    }),
    { seed: 2104, numRuns: 500 },
  );
});
