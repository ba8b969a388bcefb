import type { AnyConsumer } from "../chain/consumer.ts";
import type { Source } from "../chain/follower.ts";
import { Indexer } from "../chain/indexer.ts";
import { registerChainMetrics } from "../chain/monitoring.ts";
import { checkContract } from "../chain/stream.ts";
import type { Engine } from "../engine/engine.ts";
import type { Product, ProductSource } from "../engine/product.ts";
import type { Settings } from "../platform/config/settings.ts";
import { productsOn } from "./products.ts";

export type FollowedSource = ProductSource & Source;

/** Those whose contract is set. */
export function sourcesOf(
  settings: Settings,
  products: Product[] = productsOn(settings),
): FollowedSource[] {
  return products
    .flatMap(({ sources = [] }) => sources)
    .flatMap((source) => {
      const contractId = settings[source.idSetting];
      return contractId
        ? { ...source, contractId, startLedger: settings[source.startSetting] }
        : [];
    });
}

export function createConsumers(
  engine: Engine,
  products: Product[] = productsOn(engine.settings),
): AnyConsumer[] {
  return products.flatMap((product) => product.consumers?.(engine) ?? []);
}

/** A server's indexer, with its gauges. It refuses a database that followed another contract. */
export async function createIndexer(engine: Engine, products?: Product[]): Promise<Indexer> {
  const sources = sourcesOf(engine.settings, products);
  for (const { name, contractId, metricsPrefix } of sources) {
    await checkContract(engine.db, name, contractId);
    registerChainMetrics(engine.metrics, { ...engine, stream: name }, metricsPrefix);
  }
  return new Indexer(engine, sources, createConsumers(engine, products));
}
