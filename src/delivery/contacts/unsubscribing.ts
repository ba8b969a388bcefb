import { z } from "zod";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { endpointsOf, type Recipient } from "../endpoints/endpoints.ts";
import { changePreferences, EVERYTHING, withChannel } from "../preferences/preferences.ts";
import type { Signer } from "./signer.ts";

export const UNSUBSCRIBE_PATH = "/api/v1/unsubscribe";

const PURPOSE = "unsubscribe";

const claims = z.object({ purpose: z.literal(PURPOSE), product: z.string(), sub: z.string() });

/** It never expires, and can be used again. */
export function unsubscribeUrl(signer: Signer, baseUrl: string, who: Recipient): string {
  const token = signer.token({ purpose: PURPOSE, product: who.product, sub: who.recipient });
  return `${baseUrl}${UNSUBSCRIBE_PATH}?token=${token}`;
}

export function whoseLink(signer: Signer, token: string): Recipient | undefined {
  const opened = signer.open(token, claims);
  return opened && { product: opened.product, recipient: opened.sub };
}

export async function stopEmail(
  { db, clock }: { db: Db; clock: Clock },
  who: Recipient,
): Promise<void> {
  // An old link must not bring back a row for someone whose data was erased.
  if ((await endpointsOf(db, who)).length === 0) return;
  await changePreferences(
    db,
    who,
    (stored = EVERYTHING) => withChannel(stored, "email", false),
    clock(),
  );
}
