import type { Environment } from "../../src/platform/config/settings.ts";
import { MockResend } from "../../src/sandbox/providers/resend.ts";
import { MockTwilio } from "../../src/sandbox/providers/twilio.ts";
import { addEndpoints } from "./creators.ts";

export interface Providers {
  email: MockResend;
  sms: MockTwilio;
  /** They send mail and texts here, and lift the caps that would hold messages back. */
  settings: Environment;
  close(): Promise<unknown>;
}

export async function startProviders(): Promise<Providers> {
  const [resend, twilio] = [await new MockResend().listen(), await new MockTwilio().listen()];
  resend.requestsPerSecond = 1_000_000;
  const caps = { EMAIL_MAX_PER_CREATOR_PER_HOUR: "1000000", SMS_RATE_LIMIT_MAX: "1000000" };
  return {
    email: resend,
    sms: twilio,
    settings: { ...resend.settings, ...twilio.settings, ...caps },
    close: () => Promise.all([resend.close(), twilio.close()]),
  };
}

/** Gives the first `count` creators an email address or a phone number. */
export function addContacts(
  environment: Environment,
  count: number,
  channel: "email" | "sms",
): Promise<void> {
  return addEndpoints(environment, count, channel, (slug) =>
    channel === "email" ? `${slug}@creators.test` : "+12025550123",
  );
}
