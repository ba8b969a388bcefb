import type { FastifyRequest } from "fastify";
import type { Operator } from "../../accounts/operator.ts";
import { notSignedIn, type Sessions } from "../../accounts/sessions.ts";
import type { Endpoint, Recipient } from "../../delivery/endpoints/endpoints.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { Server } from "../../platform/http/server.ts";
import { PRODUCT } from "../product.ts";
import { findSubscription } from "../subscriptions/ids.ts";

/** The operator and the callers of an open API are trusted, and act for every address. */
export type Caller = { trusted: true } | { trusted: false; address: string };

declare module "fastify" {
  interface FastifyRequest {
    /** Set only in a scope given to `requireCaller`. */
    caller: Caller;
  }
}

export interface AccessParts {
  settings: Settings;
  operator: Operator;
  sessions: Sessions;
}

/** Call it before adding the routes of `scope`. */
export function requireCaller(scope: Server, { settings, operator, sessions }: AccessParts): void {
  const isOpen = settings.INVOICES_OPEN_API;
  scope.decorateRequest("caller");
  scope.addHook("onRoute", (route) => {
    if (!isOpen) route.schema = { ...route.schema, security: [{ session: [] }, { admin: [] }] };
  });
  scope.addHook("onRequest", async (request) => {
    if (isOpen || operator.sent(request)) {
      request.caller = { trusted: true };
      return;
    }
    const session = await sessions.of(request);
    if (!session) throw notSignedIn();
    request.caller = { trusted: false, address: session.wallet };
  });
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
  return caller.trusted || caller.address === address;
}
