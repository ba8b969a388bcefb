import { z } from "zod";
import { previewDigest } from "../../delivery/digests/preview.ts";
import { ENDPOINT_PAUSED } from "../../delivery/endpoints/health.ts";
import { frequencyField, quietHoursField } from "../../delivery/preferences/fields.ts";
import {
  changePreferences,
  EVERYTHING,
  readPreferences,
  withChannel,
  type Preferences,
} from "../../delivery/preferences/preferences.ts";
import { FREQUENCIES } from "../../delivery/preferences/times.ts";
import { CHANNEL_NAMES } from "../../delivery/schema.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { choiceField, timestamp } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import { asRecipient } from "./contacts.ts";

const tags = ["Notifications"];

const TRIGGERS = ["tip.received", ENDPOINT_PAUSED] as const;

const override = z.object({
  trigger: choiceField(TRIGGERS),
  enabled: z.boolean(),
  channels: z.array(choiceField(CHANNEL_NAMES)).max(CHANNEL_NAMES.length),
});

const changes = z
  .object({
    emailEnabled: z.boolean(),
    smsEnabled: z.boolean(),
    webhookEnabled: z.boolean(),
    frequency: frequencyField,
    quietHours: quietHoursField.nullable(),
    triggerPreferences: z.array(override).max(TRIGGERS.length),
  })
  .partial();

const shown = z.object({
  emailEnabled: z.boolean(),
  smsEnabled: z.boolean(),
  webhookEnabled: z.boolean(),
  frequency: z.enum(FREQUENCIES),
  quietHours: quietHoursField.nullable(),
  triggerPreferences: z.array(
    z.object({ trigger: z.string(), enabled: z.boolean(), channels: z.array(z.string()) }),
  ),
});

const preview = z.object({
  pendingCount: z.int(),
  totalAmountRaw: z.string(),
  nextDigestAt: timestamp.nullable().describe("Null while nothing is pending."),
  latest: z.array(z.unknown()).describe("The newest tips in it, as their webhook bodies."),
});

/** Needs a scope that requires a session. */
export function preferenceRoutes(server: Server, { db, clock }: { db: Db; clock: Clock }): void {
  const response = { 200: z.object({ preferences: shown }) };

  server.get(
    "/notifications/preferences",
    { schema: { summary: "Read how and when you are told", tags, response } },
    async ({ session }) =>
      show((await readPreferences(db, asRecipient(session.accountId))) ?? EVERYTHING),
  );

  server.patch(
    "/notifications/preferences",
    {
      schema: {
        summary: "Change how and when you are told",
        description: "The fields may stand at the top level, or under `preferences`.",
        tags,
        body: changes.extend({ preferences: changes.optional() }),
        response,
      },
    },
    async ({ session, body }) => {
      const change = (stored = EVERYTHING): Preferences =>
        apply({ ...body, ...body.preferences }, stored);
      return show(await changePreferences(db, asRecipient(session.accountId), change, clock()));
    },
  );

  server.get(
    "/notifications/digest",
    {
      schema: { summary: "Preview the digest that is gathering", tags, response: { 200: preview } },
    },
    async ({ session }) => {
      const { digest, dueAt } = (await previewDigest(db, asRecipient(session.accountId))) ?? {};
      return {
        pendingCount: digest?.count ?? 0,
        totalAmountRaw: digest?.totalRaw ?? "0",
        nextDigestAt: dueAt ?? null,
        latest: digest?.latest ?? [],
      };
    },
  );
}

function apply(wanted: z.output<typeof changes>, stored: Preferences): Preferences {
  const { frequency = stored.frequency, quietHours = stored.quietHours } = wanted;
  let preferences: Preferences = { ...stored, frequency, quietHours };
  for (const channel of CHANNEL_NAMES) {
    const on = wanted[`${channel}Enabled`];
    if (on !== undefined) preferences = withChannel(preferences, channel, on);
  }
  return { ...preferences, overrides: wanted.triggerPreferences ?? preferences.overrides };
}

function show(preferences: Preferences): { preferences: z.output<typeof shown> } {
  const { channels, frequency, quietHours, overrides } = preferences;
  return {
    preferences: {
      emailEnabled: channels.includes("email"),
      smsEnabled: channels.includes("sms"),
      webhookEnabled: channels.includes("webhook"),
      frequency,
      quietHours,
      triggerPreferences: overrides,
    },
  };
}
