import type { FastifyRequest } from "fastify";
import { requireCaller, sessionCredential, type Caller } from "../../accounts/callers.ts";
import type { Operator } from "../../accounts/operator.ts";
import type { Sessions } from "../../accounts/sessions.ts";
import type { Endpoint, Recipient } from "../../delivery/endpoints/endpoints.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { Server } from "../../platform/http/server.ts";
import { PRODUCT } from "../product.ts";
import { findSubscription } from "../subscriptions/ids.ts";

export interface AccessParts {
  settings: Settings;
  operator: Operator;
  sessions: Sessions;
}

/** The callers of an open API count as the operator, who acts for every address. */
export function requireAccess(scope: Server, { settings, operator, sessions }: AccessParts): void {
  if (settings.INVOICES_OPEN_API) scope.decorateRequest("caller", "operator");
  else requireCaller(scope, [sessionCredential(sessions), operator]);
}

/** The address as a recipient, if the caller may act for it. */
export function ownAddress({ caller }: FastifyRequest, address: string): Recipient {
  if (actsFor(caller, address)) return { product: PRODUCT, recipient: address };
  throw new ApiError(403, "FORBIDDEN", "This session belongs to another address.");
}

/** Ids can be guessed, so somebody else's looks just like one that does not exist. */
export async function findOwnSubscription(
  db: Db,
  { caller }: FastifyRequest,
  id: number,
): Promise<Endpoint | undefined> {
  const endpoint = await findSubscription(db, id);
  return endpoint && actsFor(caller, endpoint.recipient) ? endpoint : undefined;
}

export async function ownSubscription(
  db: Db,
  request: FastifyRequest,
  id: number,
): Promise<Endpoint> {
  return (await findOwnSubscription(db, request, id)) ?? noSuchSubscription();
}

export function noSuchSubscription(): never {
  throw new ApiError(404, "NOT_FOUND", "There is no such subscription.");
}

function actsFor(caller: Caller, address: string): boolean {
  return caller === "operator" || caller.wallet === address;
}
