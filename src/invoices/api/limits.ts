import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import type { Operator } from "../../accounts/operator.ts";
import { CHANNEL_NAMES } from "../../delivery/schema.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { choiceField } from "../../platform/http/fields.ts";
import { callerOf, exemptFromLimits } from "../../platform/http/rate-limits.ts";
import type { Server } from "../../platform/http/server.ts";
import { partyAddress } from "../../platform/stellar-address.ts";
import { tighter, type Budgets, type LimitStatus } from "./budgets.ts";

export interface LimitParts {
  settings: Settings;
  operator: Operator;
  budgets: Budgets;
}

type Hook = (request: FastifyRequest, reply: FastifyReply) => Promise<unknown>;

/** Takes the place of the global limit, whose headers mean something else than ILN's. */
export function limitByIp(scope: Server, { settings, operator, budgets }: LimitParts): void {
  exemptFromLimits(scope);
  scope.addHook("onRequest", async (request, reply) => {
    if (operator.identify(request)) return;
    const key = `ip:${callerOf(request)}`;
    const status = await budgets.spendFixed(scope.counters, key, settings.INVOICES_RATE_LIMIT);
    if (status.left < 0) return report(reply, status);
  });
}

/** Requests count before they are validated, so any body has to give something. */
const countedBy = z
  .object({
    stellar_address: partyAddress.optional().catch(undefined),
    channel: choiceField([...CHANNEL_NAMES, "api"]).catch("api"),
  })
  .catch({ channel: "api" });

/**
 * ILN's two budgets, as a `preValidation` hook. A session spends its own address's whatever the body
 * says, and its own IP address's share of the channel, so that it can use up nobody else's.
 */
export function limitByAddressAndChannel(
  { counters }: Server,
  { settings, budgets }: LimitParts,
): Hook {
  return async (request, reply) => {
    const { caller } = request;
    const { stellar_address: named, channel } = countedBy.parse(request.body);
    const ip = callerOf(request);
    const [user, pool] = caller === "operator" ? [named ?? ip, "trusted"] : [caller.wallet, ip];

    const own = await budgets.spendSliding(counters, `user:${user}`, settings.RATE_LIMIT_PER_USER);
    if (own.left < 0) return report(reply, own);
    const key = `channel:${channel}:${pool}`;
    const shared = await budgets.spendSliding(counters, key, settings.RATE_LIMIT_PER_CHANNEL);
    return report(reply, tighter(own, shared));
  };
}

/** Sets the headers, and returns the reply if that ends the request. */
function report(reply: FastifyReply, { most, left, reset }: LimitStatus): FastifyReply | undefined {
  void reply.headers({
    "x-ratelimit-limit": most,
    "x-ratelimit-remaining": Math.max(0, left),
    "x-ratelimit-reset": reset,
  });
  if (left >= 0) return undefined;
  return reply.status(429).send({ error: "Too many requests.", retryAfter: reset });
}
