import { z } from "zod";
import { previewDigest } from "../../delivery/digests/preview.ts";
import { FREQUENCIES } from "../../delivery/preferences/times.ts";
import { CHANNEL_NAMES } from "../../delivery/schema.ts";
import { ignoredField, timestamp } from "../../platform/http/fields.ts";
import type { Server } from "../../platform/http/server.ts";
import {
  DEFAULT_PREFERENCES,
  preferenceFields,
  preferencesOf,
  updatePreferences,
  type PreferenceParts,
} from "../subscriptions/preferences.ts";
import type { InvoicePayload } from "../triggers/payload.ts";
import { ownAddress } from "./access.ts";
import { addressParams as params, preferencesShape, showPreferences } from "./shapes.ts";

const tags = ["Invoice preferences"];
const url = "/preferences/:address";
const response = { 200: z.object({ preferences: preferencesShape }) };

/** A client may send back what it read. */
const fields = preferenceFields.extend({
  stellarAddress: ignoredField,
  updatedAt: ignoredField,
});

const switchChannels = z
  .partialRecord(z.enum(CHANNEL_NAMES), z.boolean())
  .optional()
  .describe("Switches these channels on or off, and leaves the others as they are.");

const writes = [
  {
    method: "PUT",
    summary: "Replace an address's preferences",
    body: fields.extend({
      quietHours: fields.shape.quietHours.default(null),
      triggerPreferences: fields.shape.triggerPreferences.default([]),
    }),
  },
  {
    method: "PATCH",
    summary: "Change some of an address's preferences",
    body: fields.partial().extend({ switchChannels }),
  },
] as const;

const NEXT_DIGEST = { realtime: null, daily: "next 08:00 UTC", weekly: "next Monday 08:00 UTC" };

const preview = z.object({
  stellarAddress: z.string(),
  digestEnabled: z.boolean(),
  frequency: z.enum(FREQUENCIES),
  pendingCount: z.int(),
  nextDigestAt: z.string().nullable().describe("In words, such as `next 08:00 UTC`."),
  dueAt: timestamp.nullable().describe("When what is pending goes out."),
  latest: z.array(z.string()).describe("The messages that the digest would list, newest first."),
});

export function preferenceRoutes(server: Server, parts: PreferenceParts): void {
  server.get(
    url,
    { schema: { summary: "Read how and when an address is told", tags, params, response } },
    async (request) => {
      const who = ownAddress(request, request.params.address);
      return { preferences: showPreferences(who.recipient, await preferencesOf(parts, who)) };
    },
  );

  for (const { method, summary, body } of writes) {
    server.route({
      method,
      url,
      schema: { summary, tags, params, body, response },
      async handler(request) {
        const who = ownAddress(request, request.params.address);
        const { enabledChannels: channels, triggerPreferences: overrides, ...rest } = request.body;
        const stored = await updatePreferences(parts, who, { channels, overrides, ...rest });
        return { preferences: showPreferences(who.recipient, stored) };
      },
    });
  }

  server.delete(
    url,
    {
      schema: {
        summary: "Go back to the default preferences",
        tags,
        params,
        response: { 204: z.undefined() },
      },
    },
    async (request, reply) => {
      const who = ownAddress(request, request.params.address);
      await updatePreferences(parts, who, DEFAULT_PREFERENCES);
      return reply.status(204).send();
    },
  );

  server.get(
    "/digest/preview/:address",
    {
      schema: {
        summary: "See how much is gathering for the next digest",
        tags,
        params,
        response: { 200: preview },
      },
    },
    async (request) => {
      const who = ownAddress(request, request.params.address);
      const { frequency } = await preferencesOf(parts, who);
      const { dueAt = null, digest } = (await previewDigest(parts.db, who)) ?? {};
      const latest = (digest?.latest ?? []) as InvoicePayload[];
      return {
        stellarAddress: who.recipient,
        digestEnabled: frequency !== "realtime",
        frequency,
        pendingCount: digest?.count ?? 0,
        nextDigestAt: NEXT_DIGEST[frequency],
        dueAt,
        latest: latest.map(({ message }) => message),
      };
    },
  );
}
