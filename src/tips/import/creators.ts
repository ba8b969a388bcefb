import { sql } from "kysely";
import type { Split } from "../../chain/contracts/tip-splitter.ts";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet, rowSet } from "../../platform/database/row-set.ts";
import { adoptTips } from "../books/amend.ts";
import { loadClaimants } from "../creators/claimants.ts";
import { profileFields, splitsField } from "../creators/shapes.ts";
import { flawOf, PLACEHOLDER, placeholderSlug } from "../creators/slugs.ts";
import { storeContacts, type OldContact } from "./contacts.ts";
import { copyTable, type ImportContext, type Reporter } from "./context.ts";
import { newOrChanged, recordCopies, type Versioned } from "./copies.ts";

interface OldCreator extends Versioned, OldContact {
  wallet: string;
  slug: string;
  jarId: string;
  displayName: string | null;
  bio: string | null;
  avatarUrl: string | null;
  splits: unknown;
  createdAt: string;
}

type Checked = OldCreator & { validSplits: Split[] | undefined; isPlaceholder: boolean };

/** Returns the ids of the creators whose splits were invalid. */
export async function importCreators(context: ImportContext): Promise<Set<string>> {
  const { source, report } = context;
  const select = `
    select id, "updatedAt" as version, "walletAddress" as wallet, slug, "jarId", "displayName", bio,
      "avatarUrl", splits, "createdAt",
      ${source.optional("Creator", "email")}, ${source.optional("Creator", "emailVerifiedAt")},
      ${source.optional("Creator", "emailEnabled", "true")},
      ${source.optional("Creator", "webhookEnabled", "true")}
    from "Creator" order by "createdAt", id`;
  const withoutSplits = new Set<string>();
  const copy = { table: "Creator", what: "creators", select };
  await copyTable<OldCreator>(context, copy, async (tx, rows) => {
    const checked = rows.map((row) => check(row, report));
    for (const { id, validSplits } of checked) if (!validSplits) withoutSplits.add(id);
    const changed = await newOrChanged(tx, "creator", checked);
    const placed = await place(tx, changed, report);
    await storeProfiles(tx, placed);
    // As after a claim: their tips may be here already, indexed or from an earlier run.
    const jarIds = placed.map(({ jarId }) => jarId);
    await adoptTips(tx, await loadClaimants(tx, jarIds));
    await storeContacts({ ...context, db: tx }, placed);
    await recordCopies(tx, "creator", placed);
  });
  return withoutSplits;
}

function check(creator: OldCreator, report: Reporter): Checked {
  const { id, slug, splits, avatarUrl } = creator;
  const note = (text: string): void => report.note(`creator ${id}`, text);
  // Older builds drew another suffix for a placeholder's jar id, so that says nothing.
  const isPlaceholder = PLACEHOLDER.test(slug);
  if (!isPlaceholder && flawOf(slug)) {
    note(`keeps the slug "${slug}", which is reserved or malformed, so its page may not open`);
  }
  const validSplits = splitsField.safeParse(splits).data;
  if (!validSplits) {
    note(`invalid splits were cleared, and its tips are unallocated: ${JSON.stringify(splits)}`);
  }
  // Pages put it in an attribute, where another scheme could run a script.
  const avatar = profileFields.avatarUrl.safeParse(avatarUrl);
  if (!avatar.success) note(`an avatar that is no https URL was cleared: ${String(avatarUrl)}`);
  return { ...creator, avatarUrl: avatar.data ?? null, validSplits, isPlaceholder };
}

type Placed = Checked & { localId: string; wasCopied: boolean };

/** Whoever got here first keeps their account's id, and their slug. */
async function place(
  tx: Db,
  creators: (Checked & { localId?: string })[],
  report: Reporter,
): Promise<Placed[]> {
  const wanted = lookupSet("wanted", creators, {
    wallet: ["text", ({ wallet }) => wallet],
    slug: ["text", ({ slug }) => slug],
  });
  const { rows } = await sql<{ id: string; wallet: string; slug: string }>`
    select id, wallet, creators.slug from ${wanted} join creators using (wallet)
    union all
    select id, creators.wallet, slug from ${wanted} join creators using (slug)`.execute(tx);
  const byWallet = new Map(rows.map((row) => [row.wallet, row]));
  const holders = new Map(rows.map(({ slug, wallet }) => [slug, wallet]));

  return creators.map((creator) => {
    const { id, wallet, slug } = creator;
    const here = byWallet.get(wallet);
    const placed = { ...creator, localId: here?.id ?? id, wasCopied: !!creator.localId };
    if (placed.localId !== id) {
      report.note(`creator ${id}`, `joined ${placed.localId}, the account its wallet has here`);
    }
    if ((holders.get(slug) ?? wallet) === wallet) return placed;
    const instead = here?.slug ?? placeholderSlug();
    report.note(`creator ${id}`, `"${slug}" is another wallet's here, so its slug is "${instead}"`);
    return { ...placed, slug: instead };
  });
}

async function storeProfiles(tx: Db, creators: Placed[]): Promise<void> {
  const incoming = rowSet("incoming", creators, {
    id: ["text", ({ localId }) => localId],
    wallet: ["text", ({ wallet }) => wallet],
    created_at: ["timestamptz", ({ createdAt }) => createdAt],
    // Novatip does not record when a slug was claimed.
    claimed_at: ["timestamptz", (each) => (each.isPlaceholder ? null : each.createdAt)],
    slug: ["text", ({ slug }) => slug],
    jar_id: ["text", ({ jarId }) => jarId],
    display_name: ["text", ({ displayName }) => displayName],
    bio: ["text", ({ bio }) => bio],
    avatar_url: ["text", ({ avatarUrl }) => avatarUrl],
    splits: ["jsonb", ({ validSplits = [] }) => JSON.stringify(validSplits)],
    updated_at: ["timestamptz", ({ version }) => version],
  });
  const profile = "claimed_at slug jar_id display_name bio avatar_url splits updated_at".split(" ");
  const updates = profile.map((column) => `${column} = excluded.${column}`);
  await sql`
    with incoming as (select * from ${incoming}), opened as (
      insert into accounts (id, wallet, created_at) select id, wallet, created_at from incoming
      on conflict (id) do nothing
    )
    insert into creators (id, wallet, created_at, ${sql.raw(profile.join())}) select * from incoming
    on conflict (id) do update set ${sql.raw(updates.join())}
    where excluded.claimed_at is not null or creators.claimed_at is null`.execute(tx);
}
