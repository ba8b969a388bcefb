import { z } from "zod";
import { unixSeconds, type Clock } from "../platform/clock.ts";
import type { Settings } from "../platform/config/settings.ts";
import { ApiError } from "../platform/http/api-error.ts";
import { ignoredField, storableText, timestamp } from "../platform/http/fields.ts";
import type { Limit } from "../platform/http/rate-limits.ts";
import { mount, type Server } from "../platform/http/server.ts";
import { accountAddress } from "../platform/stellar-address.ts";
import { challengeMessage, issueChallenge } from "./challenges.ts";
import { notSignedIn } from "./sessions.ts";
import { signatureText, signIn, type SignInParts } from "./sign-in.ts";

const tags = ["Sign-in"];

/** Only the length is validated here, because a bad address of that length has its own code. */
const walletAddress = storableText.trim().length(56).describe("A `G…` account.");

const challengeSchema = {
  summary: "Ask for a challenge to sign",
  tags,
  body: z.object({ walletAddress }),
  response: { 200: z.object({ message: z.string(), nonce: z.string() }) },
};

const verifySchema = {
  summary: "Trade a signed challenge for a session",
  tags,
  body: z.object({
    walletAddress,
    message: storableText
      .min(1)
      .max(2048)
      .optional()
      .describe("The message that was signed. Leave it out if the wallet signed the bare nonce."),
    signatureHex: signatureText.describe("The SEP-53 signature, in hex or base64."),
    // Novatip's first clients send it. The key that counts is the one in the address.
    publicKeyHex: ignoredField,
  }),
  response: { 200: z.object({ jwt: z.string(), isNewUser: z.boolean() }) },
};

const logoutSchema = {
  summary: "Sign out",
  tags,
  body: z
    .object({ everywhere: z.boolean().optional().describe("Ends every session of this wallet.") })
    .nullish(),
  response: { 204: z.undefined() },
};

const meSchema = {
  summary: "Who is signed in?",
  tags,
  response: {
    200: z.object({
      user: z.object({
        sub: z.string(),
        wallet: z.string(),
        slug: z.string().describe("The current slug, which may differ from the token's."),
        iat: z.int(),
        exp: z.int(),
        emailVerifiedAt: timestamp.nullable(),
      }),
    }),
  },
};

export function signInRoutes(
  server: Server,
  parts: SignInParts & { clock: Clock; settings: Settings },
): void {
  const { db, clock, sessions, settings, profiles } = parts;
  const { host } = new URL(settings.APP_BASE_URL);
  const limited = (bucket: string, perMinute: number): { limit: Limit } => ({
    limit: { bucket, perMinute, code: "AUTH_RATE_LIMITED" },
  });
  const challengeOptions = {
    schema: challengeSchema,
    config: limited("challenge", settings.AUTH_CHALLENGE_RATE_LIMIT),
  };
  const verifyOptions = {
    schema: verifySchema,
    config: limited("verify", settings.AUTH_VERIFY_RATE_LIMIT),
  };

  server.post("/auth/challenge", challengeOptions, async ({ body }) => {
    const wallet = accountOf(body.walletAddress);
    const challenge = await issueChallenge(db, { wallet, host, now: clock() });
    return { message: challengeMessage(host, challenge), nonce: challenge.nonce };
  });

  server.post("/auth/verify", verifyOptions, async ({ body }) => {
    const wallet = accountOf(body.walletAddress);
    const { message, signatureHex: signature } = body;
    return signIn(parts, { wallet, message, signature, host, now: clock() });
  });

  mount(server, "/auth", (scope) => {
    sessions.require(scope);
    scope.post("/logout", { schema: logoutSchema }, async ({ session, body }, reply) => {
      await (body?.everywhere ? sessions.endAll(session.wallet) : sessions.end(session));
      return reply.status(204).send();
    });
    scope.get("/me", { schema: meSchema }, async ({ session }) => {
      const profile = await profiles.describe(db, session.accountId);
      if (!profile) throw notSignedIn();
      return {
        user: {
          ...profile,
          sub: session.accountId,
          wallet: session.wallet,
          iat: unixSeconds(session.issuedAt),
          exp: unixSeconds(session.expiresAt),
        },
      };
    });
  });
}

function accountOf(address: string): string {
  const { data: account } = accountAddress.safeParse(address);
  if (account !== undefined) return account;
  throw new ApiError(400, "INVALID_ACCOUNT", "walletAddress is not a valid Stellar G… account.");
}
