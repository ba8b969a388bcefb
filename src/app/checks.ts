import { contractCheck } from "../chain/contract-check.ts";
import { judgeIndexer } from "../chain/monitoring.ts";
import type { Rpc } from "../chain/rpc.ts";
import { streamStatus } from "../chain/status.ts";
import { channelChecks } from "../delivery/channel-check.ts";
import type { Check, CheckParts } from "../platform/health/check.ts";
import { databaseCheck, diskCheck } from "../platform/health/database.ts";
import { proxyCheck } from "../platform/health/proxy.ts";
import { requestsCheck } from "../platform/health/requests.ts";
import { type FollowedSource, sourcesOf } from "./indexing.ts";
import { productsOn } from "./products.ts";

/** The one list by which health is judged. */
export function healthChecks(parts: CheckParts & { rpc: Rpc }): Check[] {
  const contracts = sourcesOf(parts.settings).map((each) => checkOfContract(each, parts));
  return [...contracts, ...storedChecks(parts)];
}

/** It asks the chain, and needs no database. */
export function checkOfContract(
  source: FollowedSource,
  parts: Omit<CheckParts, "db"> & { rpc: Rpc },
): Check {
  const { name, contractId, idSetting: setting } = source;
  const expected = source.expected(parts.settings);
  return contractCheck({ ...expected, name: `${name}_contract`, contractId, setting }, parts);
}

/** Those that read the database, and need no chain. */
export function storedChecks(parts: CheckParts): Check[] {
  const { settings, db } = parts;
  const indexerCheck = ({ name, title }: FollowedSource): Check => ({
    name: `${name}_indexer`,
    title,
    run: async () => judgeIndexer(await streamStatus(db, name), parts),
  });
  return [
    ...productsOn(settings).flatMap((product) => [
      ...sourcesOf(settings, [product]).map(indexerCheck),
      ...(product.checks?.(parts) ?? []),
    ]),
    ...channelChecks(parts),
    databaseCheck(parts),
    ...(settings.DATABASE_URL === undefined ? [diskCheck(settings.DATA_DIR)] : []),
    proxyCheck(parts),
    requestsCheck(parts),
  ];
}
