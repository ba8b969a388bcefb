import type { LookupAddress } from "node:dns";
import { lookup, type Resolver } from "node:dns/promises";
import { closeSync, openSync } from "node:fs";
import { isIP, type LookupFunction } from "node:net";
import { devNull } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { isPublicAddress } from "./address-guard.ts";

/** Returns the IP addresses of a name. */
export type Resolve = (hostname: string) => Promise<string[]>;

export class PrivateAnswerError extends Error {}
export class UnresolvedNameError extends Error {}

/** Some name servers never answer for one family, so the second answer gets only this long. */
const SECOND_FAMILY_WAIT_MS = 250;

/** Asks DNS directly. That takes no thread, so any number of names can stall without harm. */
export async function resolveByDns(dns: Resolver, hostname: string): Promise<string[]> {
  const queries = [dns.resolve4(hostname), dns.resolve6(hostname)];
  await Promise.any(queries);
  const tooLate = delay<string[]>(SECOND_FAMILY_WAIT_MS, []);
  const answers = queries.map((query) => Promise.race([query.catch(() => []), tooLate]));
  return (await Promise.all(answers)).flat();
}

/** Also knows the hosts file and search domains, but holds one of Node's few threads meanwhile. */
export async function resolveBySystem(hostname: string): Promise<string[]> {
  return (await lookup(hostname, { all: true })).map(({ address }) => address);
}

/**
 * The `lookup` for sockets with `autoSelectFamily`. They dial the very addresses that were checked
 * here, so a name cannot change its answer in between.
 */
export function createGuardedLookup(resolve: Resolve, allowPrivateHosts: boolean): LookupFunction {
  // Connections share a query under way, so that a stalled name holds one thread at most.
  const underWay = new Map<string, Promise<LookupAddress[]>>();

  async function check(hostname: string): Promise<LookupAddress[]> {
    const addresses = await resolve(hostname).catch(() => []);
    if (addresses.length === 0) {
      // A resolver that could not open its socket blames the name. This throws the true cause.
      closeSync(openSync(devNull, "r"));
      throw new UnresolvedNameError(`${hostname} could not be resolved.`);
    }
    if (!allowPrivateHosts && !addresses.every(isPublicAddress)) {
      throw new PrivateAnswerError(`${hostname} resolves to a non-public address.`);
    }
    return addresses.map((address) => ({ address, family: isIP(address) }));
  }

  return (hostname, _options, callback) => {
    const query =
      underWay.get(hostname) ?? check(hostname).finally(() => underWay.delete(hostname));
    underWay.set(hostname, query);
    query.then(
      (addresses) => callback(null, addresses),
      (error: unknown) => callback(error as Error, []),
    );
  };
}
