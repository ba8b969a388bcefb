import { HOUR, later, SECOND } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import type { Outcome } from "./channel.ts";
import { requestedWait, type Step } from "./journal/next-step.ts";
import type { ChannelName } from "./schema.ts";

/** Another process may have saved something else, so the same news is saved again this often. */
const SAVE_AGAIN_AFTER = 10 * SECOND;

type Wait = Extract<Step, { state: "waiting" }>;

/** What a channel's provider has said of all messages, as opposed to one. */
export class ProviderState {
  readonly #channel: ChannelName;
  #throttled: Wait | undefined;
  #blocked: Wait | undefined;
  /** Null once a message has gone through. Undefined is no news since the last save. */
  #problem: string | null | undefined;
  #saved: { problem: string | null; until: Date } | undefined;

  constructor(channel: ChannelName) {
    this.#channel = channel;
  }

  /** Takes note of an outcome. If the message was not to blame, returns the step that spares it. */
  hear({ verdict, response }: Outcome, now: Date): Step | undefined {
    if (verdict.kind === "delivered") this.#problem = null;
    if (verdict.kind === "throttled") {
      // So long a wait means that the account's quota is spent, which its operator should know.
      if (verdict.afterMs >= HOUR) this.#problem = response;
      const dueAt = later(now, requestedWait(verdict));
      this.#throttled = { state: "waiting", reason: "rate_limited", dueAt };
      return this.#throttled;
    }
    if (verdict.kind !== "blocked" && verdict.kind !== "set-aside") return undefined;
    this.#problem = response;
    const dueAt = later(now, requestedWait(verdict));
    const wait: Wait = { state: "waiting", reason: "provider", dueAt };
    if (verdict.kind === "blocked") this.#blocked = wait;
    return wait;
  }

  /** While it is, nothing should be claimed. */
  isThrottled(now: Date): boolean {
    return unlessOver(this.#throttled, now) !== undefined;
  }

  /** A blocked channel still claims, and sets each message aside, so that its fallbacks run. */
  stepInsteadOfSending(now: Date): Step | undefined {
    return unlessOver(this.#blocked, now) ?? unlessOver(this.#throttled, now);
  }

  /** In the database, so that every process can show it. */
  async saveProblem(db: Db, now: Date): Promise<void> {
    const channel = this.#channel;
    const problem = this.#problem;
    this.#problem = undefined;
    if (problem === undefined) return;
    if (problem === this.#saved?.problem && now < this.#saved.until) return;
    await (problem === null
      ? db.deleteFrom("channelProblems").where("channel", "=", channel).execute()
      : db
          .insertInto("channelProblems")
          .values({ channel, problem, since: now })
          .onConflict((conflict) => conflict.column("channel").doUpdateSet({ problem }))
          .execute());
    this.#saved = { problem, until: later(now, SAVE_AGAIN_AFTER) };
  }
}

function unlessOver(wait: Wait | undefined, now: Date): Wait | undefined {
  return wait && wait.dueAt > now ? wait : undefined;
}
