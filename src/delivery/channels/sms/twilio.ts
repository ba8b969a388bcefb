import type { Agent } from "node:https";
import twilio from "twilio";
import { z } from "zod";
import { MINUTE, SECOND } from "../../../platform/clock.ts";
import { messageOf } from "../../../platform/operator-error.ts";
import type { Outcome } from "../../channel.ts";
import {
  BAD_RECIPIENT,
  DELIVERED,
  PERMANENT,
  refusal,
  RETRY,
  unanswered,
  waitIn,
  type Sorted,
} from "../refusal.ts";

export interface TwilioAccount {
  sid: string;
  token: string;
  from: string;
  baseUrl: string;
}

const BAD_CREDENTIALS = { fix: "Check TWILIO_ACCOUNT_SID and TWILIO_AUTH_TOKEN." };
const BAD_SENDER = { fix: "Set TWILIO_FROM_NUMBER to a sender of this account that can text." };

const BY_CODE: Record<number, Sorted> = {
  20003: BAD_CREDENTIALS,
  21211: BAD_RECIPIENT, // Not a number.
  21212: BAD_SENDER,
  21408: {
    fix: "Enable the recipient's country in Twilio's messaging geo permissions.",
    thisOneOnly: true,
  },
  21606: BAD_SENDER,
  21608: {
    fix: "Upgrade the Twilio trial account, or verify the recipient's number there.",
    thisOneOnly: true,
  },
  21610: BAD_RECIPIENT, // Replied STOP.
  21611: { kind: "throttled", afterMs: MINUTE }, // The sender's queue is full.
  21612: BAD_RECIPIENT, // No route.
  21614: BAD_RECIPIENT, // Not a mobile.
};

const answer = z.object({
  statusCode: z.number(),
  headers: z.object({ "retry-after": z.string().optional() }),
  body: z
    .object({ sid: z.string().max(100), code: z.number(), message: z.string() })
    .partial()
    .catch({}),
});

export class TwilioMessages {
  readonly #account: TwilioAccount;
  readonly #timeoutMs: number;
  readonly #client: twilio.Twilio;

  constructor(account: TwilioAccount, timeoutMs: number) {
    this.#account = account;
    this.#timeoutMs = timeoutMs;
    // Left unset, these come from the environment, and would print requests or change the host.
    const options = { logLevel: "silent", region: "", edge: "" };
    this.#client = twilio(account.sid, account.token, options);
    // The SDK's own timeout starts again with every byte.
    this.#client.httpClient.axios.interceptors.request.use((request) =>
      Object.assign(request, { timeout: 0, signal: AbortSignal.timeout(timeoutMs) }),
    );
  }

  /** Never rejects. */
  async send(to: string, body: string): Promise<Outcome> {
    const { sid, from, baseUrl } = this.#account;
    const sender = /^MG[0-9a-f]{32}$/i.test(from) ? { MessagingServiceSid: from } : { From: from };
    try {
      // `messages.create` would drop the headers of a refusal, and with them the time to wait.
      const response: unknown = await this.#client.request({
        method: "post",
        uri: `${baseUrl}/2010-04-01/Accounts/${sid}/Messages.json`,
        data: { To: to, ...sender, Body: body },
      });
      return outcomeOf(answer.parse(response));
    } catch (error) {
      const { code } = error as { code?: string };
      if (code === "ERR_CANCELED") return unanswered("Twilio", this.#timeoutMs);
      return refusal(RETRY, null, `Twilio could not be reached: ${code ?? messageOf(error)}`);
    }
  }

  close(): void {
    (this.#client.httpClient.axios.defaults.httpsAgent as Agent).destroy();
  }
}

function outcomeOf({ statusCode, headers, body }: z.infer<typeof answer>): Outcome {
  const { sid, code, message = "no reason given" } = body;
  if (statusCode < 300 && sid !== undefined) {
    return { verdict: DELIVERED, statusCode, response: `Twilio accepted ${sid}.` };
  }
  const sorted = BY_CODE[code ?? 0] ?? byStatus(statusCode, waitIn(headers["retry-after"]));
  return refusal(sorted, statusCode, `Twilio: ${code ?? "error"}: ${withoutNumbers(message)}`);
}

function byStatus(statusCode: number, wait: number | undefined): Sorted {
  if (statusCode === 429) return { kind: "throttled", afterMs: wait ?? SECOND };
  if ([401, 403, 404].includes(statusCode)) return BAD_CREDENTIALS;
  if (statusCode >= 400 && statusCode < 500 && statusCode !== 408) return PERMANENT;
  return { kind: "retry", afterMs: wait };
}

/** Twilio quotes numbers in several forms, some with the last digits as X. */
function withoutNumbers(text: string): string {
  return text.replace(/\+?\(?\d(?:[ ().-]{0,2}[\dX]){5,}/g, "[number]");
}
