import { MockResend } from "../../src/sandbox/providers/resend.ts";
import { MockTwilio } from "../../src/sandbox/providers/twilio.ts";

export { resendError } from "../../src/sandbox/providers/resend.ts";
export { twilioError } from "../../src/sandbox/providers/twilio.ts";

/** Resend and Twilio on loopback. `mails` and `texts` fill as messages arrive, oldest first. */
export async function startProviders() {
  const resend = await new MockResend().listen();
  const twilio = await new MockTwilio().listen();
  return {
    resend,
    twilio,
    settings: { ...resend.settings, ...twilio.settings },
    mails: resend.received,
    texts: twilio.received,
    /** Ends every fault, and forgets the messages and the count of requests. */
    reset() {
      for (const provider of [resend, twilio]) {
        provider.recover();
        provider.received.length = 0;
        provider.requests = 0;
      }
    },
    async close() {
      await Promise.all([resend.close(), twilio.close()]);
    },
  };
}

export type Providers = Awaited<ReturnType<typeof startProviders>>;
