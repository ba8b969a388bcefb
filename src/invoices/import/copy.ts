import { isDeepStrictEqual } from "node:util";
import { generateSecret } from "../../delivery/channels/webhook/signature.ts";
import {
  deleteEndpoint,
  lockRecipient,
  type Recipient,
} from "../../delivery/endpoints/endpoints.ts";
import { resolveOverlap } from "../../delivery/endpoints/overlap.ts";
import {
  changePreferences,
  readPreferences,
  withChannel,
  type Preferences,
} from "../../delivery/preferences/preferences.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { OperatorError } from "../../platform/operator-error.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { PRODUCT } from "../product.ts";
import { findSubscription, importedPublicId, reserveIds } from "../subscriptions/ids.ts";
import { DEFAULT_PREFERENCES } from "../subscriptions/preferences.ts";
import { eventTypesOf } from "../subscriptions/subscriptions.ts";
import type { IlnPreferences, IlnSubscription, IlnTable } from "./source.ts";

interface Parts {
  db: Db;
  clock: Clock;
  vault: Vault;
}

export interface Copied {
  added: IlnSubscription[];
  /** How many an earlier run took. What has become of them since is left alone. */
  earlier: number;
  /** Those that an earlier run took, and that the service has deleted since. */
  removed: number[];
  /** For how many addresses the service's preferences were taken. */
  preferences: number;
}

/** Each address is one transaction, so a run that is cut short is finished by the next. */
export async function copySubscriptions(
  parts: Parts,
  table: IlnTable,
  preferences: Map<string, IlnPreferences>,
): Promise<Copied> {
  const { db } = parts;
  await refuseTakenIds(db, table);
  const earlier = new Set<number>();
  const removed: number[] = [];
  for (const { id, createdAt } of await db
    .selectFrom("importedSubscriptions")
    .selectAll()
    .orderBy("id")
    .execute()) {
    const inTable = table.createdAt.get(id);
    if (inTable === createdAt.getTime()) earlier.add(id);
    else if ((inTable !== undefined || table.isWhole) && (await remove(parts, id)))
      removed.push(id);
  }

  const added = table.subscriptions.filter(({ id }) => !earlier.has(id));
  const byAddress = new Map(
    table.subscriptions.map(({ address }) => [address, [] as IlnSubscription[]]),
  );
  for (const subscription of added) byAddress.get(subscription.address)?.push(subscription);

  let taken = 0;
  for (const [recipient, subscriptions] of byAddress) {
    const who = { product: PRODUCT, recipient };
    const chosen = preferences.get(recipient);
    const copy = (tx: Db): Promise<boolean> =>
      copyAddress(
        { ...parts, db: tx },
        who,
        subscriptions,
        chosen && isChosen(chosen) ? chosen : undefined,
      );
    if (await db.transaction().execute(copy)) taken += 1;
  }
  return { added, earlier: earlier.size, removed, preferences: taken };
}

/** A caller that deletes such an id, meaning its own, would delete somebody else's subscription. */
export async function refuseTakenIds(db: Db, table: IlnTable): Promise<void> {
  const taken = await reserveIds(db, [...table.createdAt.keys()]);
  if (taken.length === 0) return;
  throw new OperatorError(
    `Subscriptions that were made here have ids that ILN's service uses: ${taken.join(", ")}. ` +
      "Delete them, or import into a new database. Nothing was imported.",
  );
}

/** Returns whether the subscription was still here. */
function remove({ db, vault }: Parts, id: number): Promise<boolean> {
  return db.transaction().execute(async (tx) => {
    await tx.deleteFrom("importedSubscriptions").where("id", "=", id).execute();
    const endpoint = await findSubscription(tx, id);
    if (!endpoint) return false;
    await lockRecipient(tx, endpoint);
    await deleteEndpoint(tx, endpoint);
    await resolveOverlap(tx, vault, endpoint);
    return true;
  });
}

/** The service answers with its defaults, dated now, for an address that never chose. */
function isChosen({ channels, overrides, frequency, quietHours }: Preferences): boolean {
  return !isDeepStrictEqual({ channels, overrides, frequency, quietHours }, DEFAULT_PREFERENCES);
}

/** Returns whether `chosen` was taken, which it is unless the address has chosen here since. */
async function copyAddress(
  { db: tx, clock, vault }: Parts,
  who: Recipient,
  added: IlnSubscription[],
  chosen: IlnPreferences | undefined,
): Promise<boolean> {
  const existing = await lockRecipient(tx, who);
  // With neither, the address has erased its data here.
  if (existing.length + added.length === 0) return false;
  const stored = await readPreferences(tx, who);
  const newer = chosen && (!stored || chosen.updatedAt > stored.updatedAt) ? chosen : undefined;
  if (added.length === 0 && !newer) return false;

  const { channels, overrides, frequency, quietHours } = newer ?? stored ?? DEFAULT_PREFERENCES;
  let preferences: Preferences = { channels, overrides, frequency, quietHours };
  // The service texts its SMS subscribers although its default channels leave SMS out. No channel
  // at all is an opt-out.
  const isTexted = [...added, ...(newer ? existing : [])].some(({ channel }) => channel === "sms");
  if (isTexted && channels.length > 0) preferences = withChannel(preferences, "sms", true);
  // Dated as the choice was, so that a later run can tell which of the two is newer.
  const chosenAt = (newer ?? stored)?.updatedAt ?? added[0]?.createdAt ?? clock();
  await changePreferences(tx, who, () => preferences, chosenAt);

  if (added.length > 0) {
    const unsubscribed = new Map(
      existing.map((each) => [vault.open(each.address), each.unsubscribedAt]),
    );
    const rows = added.map(({ id, channel, destination, triggers, secret, createdAt }) => {
      const unsubscribedAt = unsubscribed.get(destination) ?? null;
      return {
        ...who,
        publicId: importedPublicId(id),
        channel,
        address: vault.seal(destination),
        secret: channel === "webhook" ? vault.seal(secret ?? generateSecret()) : null,
        eventTypes: eventTypesOf(channel, triggers),
        confirmed: unsubscribedAt === null,
        unsubscribedAt,
        createdAt,
        updatedAt: clock(),
      };
    });
    await tx.insertInto("endpoints").values(rows).execute();
    await tx
      .insertInto("importedSubscriptions")
      .values(added.map(({ id, createdAt }) => ({ id, createdAt })))
      .execute();
    await resolveOverlap(tx, vault, who);
  }
  return newer !== undefined;
}
