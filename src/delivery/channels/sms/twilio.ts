import type { Agent } from "node:https";
import twilio from "twilio";
import { z } from "zod";
import { HOUR, MINUTE, SECOND } from "../../../platform/clock.ts";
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

const NO_SENDER_FOR_IT: Sorted = {
  fix: "Give TWILIO_FROM_NUMBER a sender that can text the recipient's country.",
  thisOneOnly: true,
};

/** The codes that creating a text can meet. Each is explained at twilio.com/docs/api/errors. */
const CODES: [Sorted, codes: number[]][] = [
  [BAD_CREDENTIALS, [20003, 20008, 21470, 21471]],
  [{ fix: "Reactivate the Twilio account, or top it up." }, [10001, 20005, 21472, 30002]],
  [BAD_SENDER, [21212, 21264, 21267, 21601, 21603, 21606, 21607, 21616, 21657, 21659]],
  [BAD_SENDER, [21660, 21661, 21663, 21668, 21910]],
  [
    { fix: "Set TWILIO_FROM_NUMBER to a Messaging Service of this account that has a sender." },
    [21701, 21702, 21704, 21705, 21709],
  ],
  [NO_SENDER_FOR_IT, [21662, 21703]],
  [
    {
      fix: "Enable the recipient's country in Twilio's messaging geo permissions.",
      thisOneOnly: true,
    },
    [21408],
  ],
  [
    {
      fix: "Upgrade the Twilio trial account, or verify the recipient's number there.",
      thisOneOnly: true,
    },
    [21608],
  ],
  [
    { fix: "Register the sender at Twilio for texts to the US.", thisOneOnly: true },
    [30032, 30034],
  ],
  // The sender's queue is full, and the account has used up its day.
  [{ kind: "throttled", afterMs: MINUTE }, [21611]],
  [{ kind: "throttled", afterMs: HOUR }, [63038]],
  // Not a number, a short code, our own number, replied STOP, no route, not a mobile, a landline.
  [BAD_RECIPIENT, [21211, 21265, 21266, 21610, 21612, 21614, 21635]],
];

/** A short code gets these for one country, and can still text its own. */
const SHORT_CODE_ABROAD = [21606, 21659];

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
      return outcomeOf(answer.parse(response), from);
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

function outcomeOf({ statusCode, headers, body }: z.infer<typeof answer>, from: string): Outcome {
  const { sid, code, message = "no reason given" } = body;
  if (statusCode < 300 && sid !== undefined) {
    return { verdict: DELIVERED, statusCode, response: `Twilio accepted ${sid}.` };
  }
  const sorted =
    byCode(code ?? 0, from) ?? byStatus(statusCode, message, waitIn(headers["retry-after"]));
  return refusal(sorted, statusCode, `Twilio: ${code ?? "error"}: ${withoutNumbers(message)}`);
}

function byCode(code: number, from: string): Sorted | undefined {
  if (/^\d+$/.test(from) && SHORT_CODE_ABROAD.includes(code)) return NO_SENDER_FOR_IT;
  return CODES.find(([, codes]) => codes.includes(code))?.[0];
}

function byStatus(statusCode: number, message: string, wait: number | undefined): Sorted {
  if (statusCode === 429) return { kind: "throttled", afterMs: wait ?? SECOND };
  if ([401, 403, 404].includes(statusCode)) return BAD_CREDENTIALS;
  if (statusCode < 400 || statusCode >= 500 || statusCode === 408) {
    return { kind: "retry", afterMs: wait };
  }
  // Twilio adds codes, and a new one that names our side is ours to fix too.
  const blamesUs = /'From'|sender|account|Messaging Service/i.test(message);
  return blamesUs
    ? { fix: "Check the sender and the account at Twilio.", thisOneOnly: true }
    : PERMANENT;
}

/** Twilio quotes numbers in several forms, some with the last digits as X. */
function withoutNumbers(text: string): string {
  return text.replace(/\+?\(?\d(?:[ ().-]{0,2}[\dX]){5,}/g, "[number]");
}
