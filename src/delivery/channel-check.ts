import { sql } from "kysely";
import { DAY, later, MINUTE } from "../platform/clock.ts";
import type { Settings } from "../platform/config/settings.ts";
import type { Db } from "../platform/database/database.ts";
import {
  type Check,
  type CheckParts,
  fault,
  type Finding,
  ok,
  warning,
} from "../platform/health/check.ts";
import { count, duration } from "../platform/words.ts";
import { hasStatus, isHeldInOrder } from "./journal/status.ts";
import { CHANNEL_NAMES, type ChannelName } from "./schema.ts";

/** Deliveries with the same trouble, counted up to `MOST_COUNTED`. */
interface Trouble {
  reason: "retry" | "unreadable" | "given_up";
  count: number;
  destinations: number;
  /** When the oldest was queued. */
  since: Date;
}

const LATE_AFTER = 5 * MINUTE;
const OUTAGE_AFTER = 5 * MINUTE;
const FAILURES_COUNT_FOR = DAY;
const MOST_COUNTED = 10_000;

const NOUNS = { webhook: "webhook", email: "email", sms: "text" };
const TITLES = { webhook: "Webhooks", email: "Mail", sms: "SMS" };

export function isConfigured(channel: ChannelName, settings: Settings): boolean {
  const { RESEND_API_KEY, SMTP_URL, TWILIO_ACCOUNT_SID } = settings;
  return Boolean(
    { webhook: true, email: RESEND_API_KEY ?? SMTP_URL, sms: TWILIO_ACCOUNT_SID }[channel],
  );
}

export function channelChecks(parts: CheckParts): Check[] {
  return CHANNEL_NAMES.filter((channel) => isConfigured(channel, parts.settings)).map(
    (channel) => ({
      name: channel,
      title: TITLES[channel],
      run: () => judgeChannel(channel, parts),
    }),
  );
}

/** Judges by what became of deliveries, so it needs no word from the process that sent them. */
export async function judgeChannel(channel: ChannelName, parts: CheckParts): Promise<Finding[]> {
  const { db, clock } = parts;
  const now = clock();
  const ago = (time: Date): string => duration(now.getTime() - time.getTime());
  const [blocked, dueAt, troubles] = await Promise.all([
    providerProblem(db, channel),
    someOverdue(db, channel, now),
    troublesOf(db, channel, now),
  ]);

  const findings: Finding[] = [];
  if (blocked) {
    findings.push(
      fault(`The provider has refused messages for ${ago(blocked.since)}.`, blocked.problem),
    );
  }
  if (dueAt) {
    findings.push(
      fault(
        `Sending is late: a delivery has been due for ${ago(dueAt)}.`,
        "Check that a worker runs. If one slow receiver has them all, nobody else is delayed.",
      ),
    );
  }
  const since = new Date(Math.min(...troubles.map((trouble) => trouble.since.getTime())));
  if (channel !== "webhook" && troubles.length > 0 && (await isProviderDown(db, channel, since))) {
    findings.push(
      fault(
        "The provider is failing: every message that was tried lately has failed.",
        "Check the provider's status, and this machine's connection to it.",
      ),
    );
  }
  findings.push(...troubles.map((trouble) => describe(trouble, NOUNS[channel])));
  return findings.length > 0 ? findings : [ok("Nothing is late or failing.")];
}

function describe(trouble: Trouble, noun: string): Finding {
  const { reason, destinations } = trouble;
  const some = count(trouble.count, noun) + (trouble.count === MOST_COUNTED ? " or more" : "");
  if (reason === "unreadable") {
    return fault(
      `No configured key decrypts the destination of ${some}.`,
      "Give every process the key that wrote it, then requeue them.",
    );
  }
  if (reason === "retry") {
    const waits = trouble.count === 1 ? "waits after an error" : "wait after errors";
    return warning(
      `${some} to ${count(destinations, "destination")} ${waits}.`,
      "Each is tried again by itself. The list of waiting deliveries has the last errors.",
    );
  }
  return warning(
    `${some} failed for good in the last day.`,
    "The list of failed deliveries has the reasons. Requeue them once the cause is gone.",
  );
}

export function providerProblem(
  db: Db,
  channel: ChannelName,
): Promise<{ problem: string; since: Date } | undefined> {
  return db
    .selectFrom("channelProblems")
    .select(["problem", "since"])
    .where("channel", "=", channel)
    .executeTakeFirst();
}

/** Not the oldest, which would take a scan of the whole backlog. */
async function someOverdue(db: Db, channel: ChannelName, now: Date): Promise<Date | undefined> {
  const { rows } = await sql<{ dueAt: Date }>`
    select due_at from deliveries
    where ${hasStatus.pending} and channel = ${channel} and due_at < ${later(now, -LATE_AFTER)}
      and not ${isHeldInOrder}
    limit 1`.execute(db);
  return rows[0]?.dueAt;
}

/** Leaves out what only a destination's owner can mend, such as a pause or a bad address. */
async function troublesOf(db: Db, channel: ChannelName, now: Date): Promise<Trouble[]> {
  const { rows } = await sql<Trouble>`
    select reason, count(*), count(distinct endpoint_id) as destinations, min(queued_at) as since
    from (
      (select reason, endpoint_id, queued_at from deliveries
       where state = 'waiting' and reason = 'retry' and channel = ${channel} limit ${MOST_COUNTED})
      union all
      (select case reason when 'unreadable' then reason else 'given_up' end,
         endpoint_id, queued_at
       from deliveries
       where state = 'failed' and settled_at > ${later(now, -FAILURES_COUNT_FOR)}
         and reason in ('max_attempts_exhausted', 'permanent_error', 'unreadable')
         and channel = ${channel}
       limit ${MOST_COUNTED})
    ) troubled group by reason order by reason desc`.execute(db);
  return rows;
}

/** One inbox may fail while the provider works. It is down if nothing else has gone through. */
async function isProviderDown(db: Db, channel: ChannelName, since: Date): Promise<boolean> {
  const failure = await db
    .selectFrom("attempts")
    .innerJoin("endpoints", "endpoints.id", "attempts.endpointId")
    .select("attemptedAt")
    .where(sql<boolean>`not success`)
    .where("channel", "=", channel)
    .orderBy("attemptedAt", "desc")
    .limit(1)
    .executeTakeFirst();
  if (!failure) return false;
  const quietFrom = later(failure.attemptedAt, -OUTAGE_AFTER);
  if (since > quietFrom) return false;
  const { rows } = await sql`
    select from deliveries
    where state = 'delivered' and settled_at > ${quietFrom} and channel = ${channel}
    limit 1`.execute(db);
  return rows.length === 0;
}
