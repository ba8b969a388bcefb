import { Redis } from "ioredis";
import { createTransport, type NodemailerError } from "nodemailer";
import { request } from "undici";
import { z } from "zod";
import { smtpServer } from "../../../delivery/channels/email/smtp.ts";
import { SECOND } from "../../../platform/clock.ts";
import type { Settings } from "../../../platform/config/settings.ts";
import { fault, ok, warning, type Finding } from "../../../platform/health/check.ts";
import { version } from "../../../platform/version.ts";

const domainList = z.object({
  data: z.array(z.object({ name: z.string(), status: z.string() })),
  has_more: z.boolean().optional(),
});
const sendingOnly = z.object({ name: z.literal("restricted_api_key") });

export async function checkMail(settings: Settings): Promise<Finding> {
  const { RESEND_API_KEY: key, SMTP_URL: url } = settings;
  if (key !== undefined) return checkResend(key, settings);
  if (url !== undefined) return checkSmtp(url, settings.PROVIDER_TIMEOUT_MS);
  return ok("It is off. RESEND_API_KEY or SMTP_URL turns it on.");
}

async function checkResend(key: string, settings: Settings): Promise<Finding> {
  const url = `${settings.RESEND_BASE_URL}/domains?limit=100`;
  const answer = await askProvider(url, `Bearer ${key}`, settings.PROVIDER_TIMEOUT_MS);
  const domain = /@([\w.-]+)>?$/.exec(settings.EMAIL_FROM ?? "")?.[1]?.toLowerCase() ?? "";
  // A 403 of the same name is about a key that is no longer active.
  if (answer.status === 401 && sendingOnly.safeParse(answer.json).success) {
    return ok(`Resend takes the key. It may only send, so ${domain} was not checked.`);
  }
  if ([400, 401, 403].includes(answer.status)) {
    return fault("Resend refuses the key.", "Set RESEND_API_KEY to an active key that may send.");
  }
  const { data: list } = domainList.safeParse(answer.json);
  if (!list) {
    return fault(`Resend ${answer.summary}.`, "Check RESEND_BASE_URL, and Resend's status.");
  }

  const status = list.data.find(({ name }) => name.toLowerCase() === domain)?.status;
  if (status === "verified") return ok(`Resend takes the key, and has verified ${domain}.`);
  // It may be verified for sending alone, on a later page, or Resend's own domain for trials.
  const mayWork = status?.startsWith("partially") ?? (list.has_more || domain === "resend.dev");
  return (mayWork ? warning : fault)(
    `Resend does not list ${domain} as verified.`,
    "Verify that domain at Resend, or set EMAIL_FROM to an address at one that is.",
  );
}

/** Connects and logs in, as a send would, and then hangs up. */
async function checkSmtp(url: string, timeoutMs: number): Promise<Finding> {
  const transport = createTransport({
    ...smtpServer(url),
    connectionTimeout: timeoutMs,
    greetingTimeout: timeoutMs,
    socketTimeout: timeoutMs,
  });
  try {
    await transport.verify();
    return ok("The mail server takes the connection. Only a mail shows if it takes EMAIL_FROM.");
  } catch (error) {
    const { code = "no error code" } = error as NodemailerError;
    if (code === "EAUTH" || code === "ENOAUTH") {
      return fault(
        "The mail server refuses the login.",
        "Check the user name and password in SMTP_URL, and percent-encode them.",
      );
    }
    return fault(
      `The connection to the mail server failed (${code}).`,
      "Check the scheme, host and port in SMTP_URL, and the server's TLS certificate.",
    );
  } finally {
    transport.close();
  }
}

const accountShape = z.object({ status: z.string(), type: z.string() });
const noNumbers = z.object({ incoming_phone_numbers: z.tuple([]) });

export async function checkSms(settings: Settings): Promise<Finding[]> {
  const { TWILIO_ACCOUNT_SID: sid, TWILIO_AUTH_TOKEN: token, TWILIO_FROM_NUMBER: from } = settings;
  if (sid === undefined || token === undefined || from === undefined) {
    return [ok("It is off. The three Twilio settings turn it on.")];
  }
  const ask = (path: string): Promise<ProviderAnswer> =>
    askProvider(
      `${settings.TWILIO_BASE_URL}/2010-04-01/Accounts/${sid}${path}`,
      `Basic ${btoa(`${sid}:${token}`)}`,
      settings.PROVIDER_TIMEOUT_MS,
    );

  const account = checkAccount(await ask(".json"));
  if (account.level === "fault" || !from.startsWith("+")) return [account];
  const numbers = await ask(`/IncomingPhoneNumbers.json?PhoneNumber=${encodeURIComponent(from)}`);
  if (!noNumbers.safeParse(numbers.json).success) return [account];
  return [
    account,
    fault(
      "TWILIO_FROM_NUMBER is not one of the account's numbers.",
      "Set it to a sender of this account that can text.",
    ),
  ];
}

function checkAccount({ status, json, summary }: ProviderAnswer): Finding {
  if ([401, 403, 404].includes(status)) {
    return fault("Twilio refuses the login.", "Check TWILIO_ACCOUNT_SID and TWILIO_AUTH_TOKEN.");
  }
  const { data: account } = accountShape.safeParse(json);
  if (!account) return fault(`Twilio ${summary}.`, "Check TWILIO_BASE_URL, and Twilio's status.");
  if (account.status !== "active") {
    return fault("The Twilio account is suspended or closed.", "Reactivate it at Twilio.");
  }
  if (account.type === "Trial") {
    return warning(
      "A trial account texts only numbers that are verified at Twilio.",
      "Upgrade it.",
    );
  }
  return ok("Twilio takes the login, and the account is active.");
}

const TIMEOUT = 5 * SECOND;

export async function checkRedis(url: string | undefined): Promise<Finding[]> {
  if (url === undefined) return [];
  const redis = new Redis(url, {
    retryStrategy: () => null,
    connectTimeout: TIMEOUT,
    commandTimeout: TIMEOUT,
  });
  // The command fails too. Unheard, this event would be printed.
  redis.on("error", () => undefined);
  try {
    await redis.ping();
    return [ok("It answers.")];
  } catch {
    return [
      warning(
        "It cannot be used, so each process counts requests by itself.",
        "Check REDIS_URL. With one process, remove it.",
      ),
    ];
  } finally {
    redis.disconnect();
  }
}

export interface ProviderAnswer {
  /** 0 if none came. */
  status: number;
  json: unknown;
  /** Continues a sentence that begins with the provider's name. Its own words may quote a key. */
  summary: string;
}

/** A GET, so it cannot send anything. */
async function askProvider(
  url: string,
  authorization: string,
  timeoutMs: number,
): Promise<ProviderAnswer> {
  const signal = AbortSignal.timeout(timeoutMs);
  const headers = { authorization, "user-agent": `ledgerbell/${version}` };
  try {
    const { statusCode: status, body } = await request(url, { headers, signal });
    const json = await body.json().catch(() => undefined);
    return { status, json, summary: `answered HTTP ${status}` };
  } catch (error) {
    const { code = "no error code" } = error as NodeJS.ErrnoException;
    const summary = signal.aborted
      ? `did not answer within ${timeoutMs} ms`
      : `could not be reached (${code})`;
    return { status: 0, json: undefined, summary };
  }
}
