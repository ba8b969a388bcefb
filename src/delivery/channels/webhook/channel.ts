import { SECOND, unixSeconds } from "../../../platform/clock.ts";
import type { Settings } from "../../../platform/config/settings.ts";
import type { Channel, Outcome, Verdict } from "../../channel.ts";
import { renderDiscord } from "../../messages/discord.ts";
import { noticeOf, type Voices } from "../../voice.ts";
import { createWebhookClient, type PostResult } from "./http-client.ts";
import { secretsOf, standardSignature } from "./signature.ts";

const DELIVERED: Verdict = { kind: "delivered" };
const LONGEST_LOCATION = 500;
/** The statuses that mean "never again". Other servers also answer 404 in mid-deployment. */
const GONE = [410];
/** Its webhook was deleted, or the token is wrong. Discord bans senders that keep trying. */
const GONE_AT_DISCORD = [401, 404, 410];

export function webhookChannel(settings: Settings, voices: Voices): Channel {
  const client = createWebhookClient({
    allowPrivateHosts: settings.WEBHOOK_ALLOW_PRIVATE_HOSTS,
    timeoutMs: settings.WEBHOOK_TIMEOUT_MS,
    maxResponseBytes: settings.WEBHOOK_MAX_BODY_SIZE,
  });
  return {
    name: "webhook",
    slots: settings.WEBHOOK_DELIVERY_CONCURRENCY,
    slotsPerEndpoint: settings.WEBHOOK_ENDPOINT_CONCURRENCY,
    timeoutMs: settings.WEBHOOK_TIMEOUT_MS,
    async send(message, now) {
      if (message.format === "discord") {
        const payload = renderDiscord(noticeOf(voices, message), { appName: settings.APP_NAME });
        message = { ...message, payload };
      }
      const { address, payload } = message;
      const voice = voices[message.product];
      const id = voice?.webhookId?.(message) ?? message.eventId;
      const timestamp = unixSeconds(now);
      const headers = voice?.headers(message, timestamp) ?? {};
      headers["content-type"] = "application/json";
      headers["webhook-id"] = id;
      headers["webhook-timestamp"] = String(timestamp);
      const signatures = secretsOf(message).map((secret) =>
        standardSignature(secret, id, timestamp, payload),
      );
      if (signatures.length > 0) headers["webhook-signature"] = signatures.join(" ");
      const gone = message.format === "discord" ? GONE_AT_DISCORD : GONE;
      return outcomeOf(await client.post(address, headers, payload), gone, now);
    },
    close: () => client.close(),
  };
}

function outcomeOf(result: PostResult, gone: number[], now: Date): Outcome {
  if (result.kind !== "answered") {
    const verdict: Verdict =
      result.kind === "refused"
        ? { kind: "failed", reason: "invalid_recipient" }
        : { kind: "retry" };
    return { verdict, statusCode: null, response: result.reason };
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
