import { contractCheck } from "../chain/contract-check.ts";
import { judgeFollower } from "../chain/follower-check.ts";
import type { Rpc } from "../chain/rpc.ts";
import { streamStatus } from "../chain/status.ts";
import { channelChecks } from "../delivery/channel-check.ts";
import type { ProductContract } from "../engine/product.ts";
import { contractSettings } from "../platform/config/contracts.ts";
import type { Settings } from "../platform/config/settings.ts";
import type { Check, CheckParts } from "../platform/health/check.ts";
import { databaseCheck, diskCheck } from "../platform/health/database.ts";
import { proxyCheck } from "../platform/health/proxy.ts";
import { productsOn } from "./products.ts";

type Followed = ProductContract & { contractId: string };

/** The one list by which health is judged. */
export function healthChecks(parts: CheckParts & { rpc: Rpc }): Check[] {
  const contracts = followed(parts.settings).map((each) => checkOfContract(each, parts));
  return [...contracts, ...storedChecks(parts)];
}

/** It asks the chain, and needs no database. */
export function checkOfContract(
  contract: Followed,
  parts: Omit<CheckParts, "db"> & { rpc: Rpc },
): Check {
  const { stream, contractId } = contract;
  const expected = contract.expected(parts.settings);
  const setting = contractSettings[stream].id;
  return contractCheck({ ...expected, name: `${stream}_contract`, contractId, setting }, parts);
}

/** Those that read the database, and need no chain. */
export function storedChecks(parts: CheckParts): Check[] {
  const { settings, db } = parts;
  const indexerCheck = ({ stream, indexerTitle }: ProductContract): Check => ({
    name: `${stream}_indexer`,
    title: indexerTitle,
    run: async () => judgeFollower(await streamStatus(db, stream), parts),
  });
  return [
    ...productsOn(settings).flatMap((product) => [
      ...(product.contract ? [indexerCheck(product.contract)] : []),
      ...(product.checks?.(parts) ?? []),
    ]),
    ...channelChecks(parts),
    databaseCheck(parts),
    ...(settings.DATABASE_URL === undefined ? [diskCheck(settings.DATA_DIR)] : []),
    proxyCheck(parts),
  ];
}

export function followed(settings: Settings): Followed[] {
  return productsOn(settings).flatMap(({ contract }) => {
    const contractId = contract && settings[contractSettings[contract.stream].id];
    return contractId ? { ...contract, contractId } : [];
  });
}
