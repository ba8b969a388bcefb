import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Resend } from "resend";
import { z } from "zod";
import { HOUR, SECOND } from "../../../platform/clock.ts";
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
import { withoutAddresses, type Transport } from "./transport.ts";

/** The SDK passes on whatever JSON came, and a gateway's has none of these. */
const resendError = z.object({
  statusCode: z.int().min(100).max(599).nullable().catch(null),
  name: z.string().catch("error"),
  message: z.string().catch("no reason given"),
});
const accepted = z.object({ id: z.string().max(100) });

export function resendTransport(apiKey: string, baseUrl: string, timeoutMs: number): Transport {
  const resend = new Resend(apiKey, { baseUrl });
  // With RESEND_DEBUG set the SDK prints errors, which quote addresses. It has no option for this.
  Object.assign(resend, { debug: false });
  const window = new RateWindow();

  return {
    async send(mail, key) {
      const signal = AbortSignal.timeout(timeoutMs);
      const afterMs = await window.takeTurn(timeoutMs / 3);
      if (afterMs > 0) {
        return refusal({ kind: "throttled", afterMs }, null, "Held back by Resend's rate limit.");
      }

      // Resend refuses a key that it has seen with other content, as after a change of EMAIL_FROM.
      const idempotencyKey = createHash("sha256")
        .update(JSON.stringify([key, mail]))
        .digest("hex");
      const { data, error, headers } = await resend.emails.send(mail, { idempotencyKey, signal });
      window.observe(headers ?? {});
      const id = accepted.safeParse(data).data?.id;
      if (id) return { verdict: DELIVERED, statusCode: 200, response: `Resend accepted ${id}.` };
      if (signal.aborted) return unanswered("Resend", timeoutMs);

      const problem = resendError.parse({ ...error });
      const report = `Resend: ${problem.name}: ${withoutAddresses(problem.message, mail.to)}`;
      return refusal(sort(problem, waitIn(headers?.["retry-after"])), problem.statusCode, report);
    },
    close: () => Promise.resolve(),
  };
}

/** Resend's names for errors change, so the status decides wherever it can. */
function sort(error: z.infer<typeof resendError>, wait: number | undefined): Sorted {
  const { statusCode, name, message } = error;
  if (statusCode === 429) {
    return { kind: "throttled", afterMs: wait ?? (name.includes("quota") ? HOUR : SECOND) };
  }
  if (statusCode === null || statusCode >= 500) return { kind: "retry", afterMs: wait };
  if (statusCode === 408 || name === "concurrent_idempotent_requests") return RETRY;
  // A malformed key can come back as a 400.
  if (statusCode === 401 || name.endsWith("_api_key") || /API key/i.test(message)) {
    return { fix: "Set RESEND_API_KEY to an active key that may send." };
  }
  if (statusCode === 403) {
    return { fix: "Verify the domain of EMAIL_FROM at Resend, and check RESEND_API_KEY." };
  }
  if (name === "invalid_from_address" || message.includes("`from`")) {
    return { fix: "Set EMAIL_FROM to an ASCII address at a domain that Resend has verified." };
  }
  if (statusCode === 404 || statusCode === 405) return { fix: "Check RESEND_BASE_URL." };
  if ([402, 451].includes(statusCode) || name === "invalid_access" || name === "invalid_region") {
    return { fix: "Check the state of the account at Resend." };
  }
  return message.includes("`to`") ? BAD_RECIPIENT : PERMANENT;
}

/** The lowest rate that Resend gives an account, assumed until an answer tells. */
const LOWEST_LIMIT = 2;
const WINDOW = SECOND;
/** An answer may raise the limit at any moment, so a waiting send looks again this often. */
const RECHECK_MS = 25;

/**
 * Keeps requests within what the `ratelimit-*` headers allow. They count the requests of every
 * process, so processes need share nothing. The window passes in the provider's time, not the clock's.
 */
class RateWindow {
  #limit = LOWEST_LIMIT;
  #used = 0;
  #endsAt = 0;

  /** Waits for a turn and returns 0. If none comes within `timeoutMs`, returns the wait instead. */
  async takeTurn(timeoutMs: number): Promise<number> {
    const giveUpAt = performance.now() + timeoutMs;
    while (!this.#take()) {
      if (this.#endsAt > giveUpAt) return Math.max(1, Math.ceil(this.#endsAt - performance.now()));
      await sleep(RECHECK_MS);
    }
    return 0;
  }

  observe(headers: Record<string, string>): void {
    const limit = Number(headers["ratelimit-limit"]);
    const remaining = Number(headers["ratelimit-remaining"]);
    if (!(limit > 0 && remaining >= 0)) return;
    this.#limit = limit;
    this.#used = Math.max(this.#used, limit - remaining);
    if (this.#used < limit) return;
    this.#endsAt = performance.now() + (waitIn(headers["ratelimit-reset"]) ?? WINDOW);
  }

  #take(): boolean {
    const now = performance.now();
    if (now >= this.#endsAt) {
      this.#used = 0;
      this.#endsAt = now + WINDOW;
    }
    if (this.#used >= this.#limit) return false;
    this.#used += 1;
    return true;
  }
}
