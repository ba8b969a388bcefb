import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { lookupSet } from "../../platform/database/row-set.ts";
import type { Vault } from "../../platform/secrets/vault.ts";
import { lockRecipient, type Endpoint, type Recipient } from "./endpoints.ts";

/** Marks a type that an endpoint asked for, but leaves to another. No event's type starts with it. */
const COVERED = "covered:";

export function typesAskedFor({ eventTypes }: Endpoint): string[] {
  return eventTypes.map((type) => type.replace(COVERED, ""));
}

/**
 * Where several of a recipient's endpoints are one inbox or phone, gives each type of event to only
 * one of them, so that nobody is told twice. Call it after adding or deleting an endpoint.
 */
export async function resolveOverlap(tx: Db, vault: Vault, who: Recipient): Promise<void> {
  const endpoints = (await lockRecipient(tx, who))
    .filter(({ channel }) => channel !== "webhook")
    .sort((a, b) => Number(a.fallback) - Number(b.fallback));

  const taken = new Set<string>();
  const shares = endpoints.map((endpoint) => {
    const destination = vault.open(endpoint.address) ?? endpoint.address;
    const types = typesAskedFor(endpoint).map((type) => {
      const key = `${type} ${destination}`;
      if (taken.has(key)) return COVERED + type;
      taken.add(key);
      return type;
    });
    return { id: endpoint.id, types };
  });

  const share = lookupSet("share", shares, {
    id: ["integer", ({ id }) => id],
    types: ["text", ({ types }) => types.join()],
  });
  await sql`
    update endpoints set event_types = string_to_array(types, ',')
    from ${share} where endpoints.id = share.id`.execute(tx);
}
