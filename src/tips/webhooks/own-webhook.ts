import { z } from "zod";
import { findEndpoint, type Endpoint, type Owner } from "../../delivery/endpoints/endpoints.ts";
import type { Session } from "../../accounts/sessions.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import { storableText } from "../../platform/http/fields.ts";

export const webhookParams = z.object({ id: storableText });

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
