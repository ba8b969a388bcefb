import { sql } from "kysely";
import { formatOfUrl } from "../../delivery/channels/webhook/formats.ts";
import { generateSecret } from "../../delivery/channels/webhook/signature.ts";
import { targetOf } from "../../delivery/channels/webhook/target.ts";
import { rowSet } from "../../platform/database/row-set.ts";
import { copyTable, type ImportContext } from "./context.ts";
import { localCreators, newOrChanged, recordCopies, type Versioned } from "./copies.ts";
import { openSecret } from "./secrets.ts";

interface OldWebhook extends Versioned {
  creatorId: string;
  url: string;
  secret: string;
  enabled: boolean;
  createdAt: string;
  updatedAt: string;
}

export async function importWebhooks(context: ImportContext): Promise<void> {
  const { vault } = context;
  const select = `
    select id, "updatedAt" as version, "creatorId", url, secret, enabled, "createdAt", "updatedAt"
    from "Webhook" order by "createdAt", id`;
  const copy = { table: "Webhook", what: "webhooks", select };
  await copyTable<OldWebhook>(context, copy, async (tx, rows) => {
    const ownerIds = rows.map(({ creatorId }) => creatorId);
    const owners = await localCreators(tx, ownerIds);
    const owned = rows.filter(({ creatorId }) => owners.has(creatorId));
    const checked = owned.map((row) => check(row, context));
    const webhooks = await newOrChanged(tx, "webhook", checked);

    const incoming = rowSet("incoming", webhooks, {
      public_id: ["text", ({ id }) => id],
      recipient: ["text", ({ creatorId }) => owners.get(creatorId)?.id],
      address: ["text", ({ url }) => vault.seal(url)],
      secret: ["text", ({ secret }) => vault.seal(secret)],
      format: ["text", ({ url }) => formatOfUrl(url)],
      paused_by: ["text", ({ enabled }) => (enabled ? null : "owner")],
      created_at: ["timestamptz", ({ createdAt }) => createdAt],
      updated_at: ["timestamptz", ({ updatedAt }) => updatedAt],
    });
    await sql`
      insert into endpoints (
        product, channel, event_types,
        public_id, recipient, address, secret, format, paused_by, created_at, updated_at
      )
      select 'tips', 'webhook', '{tip.received}', * from ${incoming}
      on conflict (public_id) do update
      set secret = excluded.secret, paused_by = excluded.paused_by,
        updated_at = excluded.updated_at`.execute(tx);
    await recordCopies(tx, "webhook", webhooks);
  });
}

/** Returns it with its secret in plain text. */
function check(webhook: OldWebhook, { settings, report }: ImportContext): OldWebhook {
  const subject = `webhook ${webhook.id} of creator ${webhook.creatorId}`;
  const target = targetOf(webhook.url, settings.WEBHOOK_ALLOW_PRIVATE_HOSTS);
  if (target.kind === "refused") {
    report.note(subject, `was kept, but nothing can be sent to it. ${target.reason}`);
  }
  const secret = openSecret(webhook.secret, settings);
  if (secret !== undefined) return { ...webhook, secret };
  report.note(subject, "no key opens its secret, so it is paused and its owner must set a new one");
  // With this version, a later run that has the key copies it again.
  return { ...webhook, secret: generateSecret(), enabled: false, version: "unreadable" };
}
