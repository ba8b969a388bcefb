import { z } from "zod";
import { storableText, timestamp } from "../../platform/http/fields.ts";
import { sinceField } from "../journal/filters.ts";
import { STATUSES } from "../journal/status.ts";
import { CHANNEL_NAMES, FAILURE_REASONS } from "../schema.ts";

const word = storableText.trim().toLowerCase();

export const status = word.pipe(z.enum(STATUSES));

export const filters = {
  reason: word.pipe(z.enum(FAILURE_REASONS)).optional(),
  channel: word.pipe(z.enum(CHANNEL_NAMES)).optional(),
  product: word.min(1).max(32).optional(),
  since: sinceField
    .optional()
    .describe("The earliest time of settling; for pending ones, of queueing."),
  search: storableText
    .trim()
    .min(1)
    .max(200)
    .optional()
    .describe("A delivery's or event's id, or part of its type, recipient or last error."),
};

export const operatorName = storableText
  .trim()
  .min(1)
  .max(100)
  .regex(/^\P{Cc}*$/u, "must be one line of text")
  .describe("Who is asking, for the audit record.");

export const summaryShape = z.object({
  pending: z.number(),
  delivered: z.number(),
  failed: z.number(),
  estimated: z.array(z.enum(STATUSES)).describe("The counts that were too large to take exactly."),
  failedByReason: z.record(z.string(), z.number()).describe("Of the latest, if estimated."),
  oldestPendingAgeMs: z.number().nullable(),
  maxPendingAttempts: z.number(),
});

const deliveryShape = z.object({
  id: z.string(),
  status: z.enum(STATUSES),
  outcomeReason: z.string().nullable().describe("`delivered`, or why it failed. Null if pending."),
  waitReason: z.string().nullable().describe("What a pending delivery waits for, if anything."),
  product: z.string(),
  channel: z.enum(CHANNEL_NAMES),
  eventId: z.string(),
  eventType: z.string(),
  recipient: z.string().describe("An account's id or a Stellar address, never contact details."),
  recipientName: z.string().nullable().describe("The creator's name, if the recipient is one."),
  attempts: z.number(),
  lastError: z.string().nullable(),
  queuedAt: timestamp,
  dueAt: timestamp.nullable(),
  settledAt: timestamp.nullable(),
});

export const deliveriesShape = z.object({
  deliveries: z.array(deliveryShape),
  nextCursor: z.string().nullable(),
});

export const requeuedShape = z.object({ requeued: z.number() });

export const requeuesShape = z.object({
  requeues: z.array(
    z.object({
      id: z.number(),
      requeuedAt: timestamp,
      role: z.enum(["operator", "owner"]),
      name: z.string(),
      deliveryIds: z.array(z.string()),
      outcomes: z
        .object({ pending: z.int(), delivered: z.int(), failed: z.int() })
        .describe("Where those deliveries stand now. Pruned ones are not counted."),
    }),
  ),
  nextCursor: z.string().nullable(),
});

export const queueShape = z.object({
  channels: z.array(
    z.object({
      channel: z.enum(CHANNEL_NAMES),
      ready: z.int().describe("Being sent, or next in line."),
      waiting: z.int().describe("For a retry, a paused webhook, a limit or quiet hours."),
      held: z.int().describe("For a digest."),
      oldestDueAt: timestamp.nullable().describe("Null if none is due."),
      nextDueAt: timestamp.nullable().describe("Null if none waits for a later time."),
    }),
  ),
});

export const timelineShape = z.object({
  periods: z.array(
    z.object({
      startsAt: timestamp,
      channels: z.array(
        z.object({ channel: z.enum(CHANNEL_NAMES), delivered: z.int(), failed: z.int() }),
      ),
    }),
  ),
});
