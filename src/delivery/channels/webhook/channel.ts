import { MINUTE, SECOND, unixSeconds } from "../../../platform/clock.ts";
import type { Settings } from "../../../platform/config/settings.ts";
import type { Channel, Message, Outcome, Verdict } from "../../channel.ts";
import { noticeOf, type DeliveryPolicies } from "../../policy.ts";
import { openFileLimit } from "./connections.ts";
import type { Failure } from "./failure.ts";
import { chatFormats } from "./formats.ts";
import { createWebhookClient, type PostResult } from "./http-client.ts";
import { secretsOf, standardSignature } from "./signature.ts";

const DELIVERED: Verdict = { kind: "delivered" };
const LONGEST_LOCATION = 500;
/** The statuses that mean "never again". Servers also answer 404 in mid-deployment. */
const GONE = [410];
/** The rest of the open files are left to the API, its WebSockets and the database. */
const SHARE_OF_FILES = 1 / 2;
/** Room for sockets that idle while every slot is in use. It bounds their memory. */
const SPARE_SOCKETS = 4_096;

/** Only the first two cost an attempt, or count against the endpoint. */
const VERDICTS: Record<Failure["kind"], Verdict> = {
  unreachable: { kind: "retry" },
  refused: { kind: "failed", reason: "invalid_recipient" },
  shortage: { kind: "throttled", afterMs: SECOND },
  "proxy-down": { kind: "blocked", afterMs: 5 * SECOND },
  "proxy-denied": { kind: "set-aside", afterMs: MINUTE },
};

export function webhookChannel(settings: Settings, policies: DeliveryPolicies): Channel {
  const files = Math.floor(openFileLimit() * SHARE_OF_FILES);
  const client = createWebhookClient({
    allowPrivateHosts: settings.WEBHOOK_ALLOW_PRIVATE_HOSTS,
    timeoutMs: settings.WEBHOOK_TIMEOUT_MS,
    maxResponseBytes: settings.WEBHOOK_MAX_BODY_SIZE,
    maxSockets: Math.min(settings.WEBHOOK_DELIVERY_CONCURRENCY + SPARE_SOCKETS, files),
    proxyUrl: settings.OUTBOUND_PROXY_URL,
  });
  return {
    name: "webhook",
    slots: Math.min(settings.WEBHOOK_DELIVERY_CONCURRENCY, files),
    slotsPerEndpoint: settings.WEBHOOK_ENDPOINT_CONCURRENCY,
    timeoutMs: settings.WEBHOOK_TIMEOUT_MS,
    async send(message, now) {
      const chat = message.format && chatFormats[message.format];
      if (chat) {
        const payload = chat.render(noticeOf(policies, message), { appName: settings.APP_NAME });
        message = { ...message, payload };
      }
      const headers = headersOf(message, policies, unixSeconds(now));
      const result = await client.post(message.address, headers, message.payload);
      return outcomeOf(result, chat?.gone ?? GONE, now);
    },
    close: () => client.close(),
  };
}

function headersOf(
  message: Message,
  policies: DeliveryPolicies,
  timestamp: number,
): Record<string, string> {
  // A batch may mix products, and none of their older receivers reads one.
  const policy = message.eventType === "batch" ? undefined : policies[message.product];
  const id = policy?.webhookId?.(message) ?? message.eventId;
  const headers = policy?.headers(message, timestamp) ?? { "user-agent": "Ledgerbell-Webhook/1.0" };
  Object.assign(headers, message.headers);
  headers["content-type"] = "application/json";
  headers["webhook-id"] = id;
  headers["webhook-timestamp"] = String(timestamp);
  const signatures = secretsOf(message).map((secret) =>
    standardSignature(secret, id, timestamp, message.payload),
  );
  if (signatures.length > 0) headers["webhook-signature"] = signatures.join(" ");
  return headers;
}

function outcomeOf(result: PostResult, gone: number[], now: Date): Outcome {
  if (result.kind !== "answered") {
    return { verdict: VERDICTS[result.kind], statusCode: null, response: result.reason };
  }
  const { statusCode, body, location, retryAfter } = result;
  const redirected = statusCode >= 300 && statusCode < 400 && location !== undefined;
  const afterMs = retryAfter === undefined ? undefined : waitOf(retryAfter, now);
  return {
    verdict: verdictOf(statusCode, gone, afterMs),
    statusCode,
    response: redirected
      ? `Redirects are not followed. Location: ${location.slice(0, LONGEST_LOCATION)}`
      : body,
  };
}

function verdictOf(statusCode: number, gone: number[], afterMs: number | undefined): Verdict {
  if (statusCode >= 200 && statusCode < 300) return DELIVERED;
  if (gone.includes(statusCode)) return { kind: "gone" };
  if (statusCode === 429 && afterMs !== undefined) return { kind: "slow-down", afterMs };
  return { kind: "retry", afterMs };
}

/** `Retry-After` is a number of seconds or an HTTP date. */
function waitOf(retryAfter: string, now: Date): number | undefined {
  const seconds = Number(retryAfter);
  const wait = Number.isNaN(seconds) ? Date.parse(retryAfter) - now.getTime() : seconds * SECOND;
  return wait > 0 ? wait : undefined;
}
