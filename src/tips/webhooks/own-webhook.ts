import { z } from "zod";
import { findEndpoint, type Endpoint, type Owner } from "../../delivery/endpoints/endpoints.ts";
import { findAttempt, type TracedAttempt } from "../../delivery/journal/attempts.ts";
import type { Session } from "../../accounts/sessions.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { storableText } from "../../platform/http/fields.ts";

export const webhookParams = z.object({ id: storableText });

export const attemptParams = webhookParams.extend({ deliveryId: storableText });

export function webhookOwner(session: Session): Owner {
  return { product: "tips", recipient: session.accountId, channel: "webhook" };
}

/** Another creator's webhook is answered exactly as a missing one. */
export async function ownWebhook(
  db: Db,
  request: { session: Session; params: { id: string } },
): Promise<Endpoint> {
  return found(await findEndpoint(db, webhookOwner(request.session), request.params.id));
}

export function found(endpoint: Endpoint | undefined): Endpoint {
  if (!endpoint) throw new ApiError(404, "WEBHOOK_NOT_FOUND", "You have no webhook with this id.");
  return endpoint;
}

export async function attemptAt(db: Db, webhook: Endpoint, id: string): Promise<TracedAttempt> {
  const attempt = /^\d{1,15}$/.test(id) && (await findAttempt(db, webhook.id, Number(id)));
  if (attempt) return attempt;
  throw new ApiError(404, "DELIVERY_NOT_FOUND", "This webhook has no delivery with this id.");
}
