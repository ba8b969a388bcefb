import { Counter, type Registry } from "prom-client";
import { decodeRecurringEvent } from "../../chain/contracts/recurring.ts";
import { decodeTipSplitterEvent } from "../../chain/contracts/tip-splitter.ts";
import type { Consumer } from "../../chain/consumer.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Db } from "../../platform/database/database.ts";
import { TIP_SPLITTER } from "../../payments/source.ts";
import { ChainReads, type Reader } from "../../payments/chain-reads.ts";
import { preparePage, type Page } from "./prepare-page.ts";
import type { FollowedEvent, Rider } from "./rider.ts";
import { storePage } from "./store-page.ts";

interface TipsIndexerOptions {
  db: Db;
  clock: Clock;
  contractId: string;
  /** The token that totals count. */
  token: string;
  reader: Reader;
  metrics: Registry;
  rider?: Rider;
}

export function tipsIndexer(options: TipsIndexerOptions): Consumer<FollowedEvent, Page> {
  const { db, clock, token, reader, metrics, rider } = options;
  const chain = new ChainReads(reader, token);
  const indexed = new Counter({
    name: "novatip_tips_indexed_total",
    help: "Tips stored for the first time.",
    registers: [metrics],
  });

  return {
    name: TIP_SPLITTER,
    source: TIP_SPLITTER,
    decode: (event) => decodeTipSplitterEvent(event) ?? decodeRecurringEvent(event),
    async prepare(events, signal) {
      const own = events.filter((event) => "jarId" in event);
      const page = await preparePage({ db, chain, token }, own, signal);
      page.settle = await rider?.prepare(events, signal);
      chain.forget();
      return page;
    },
    async store(tx, page) {
      indexed.inc(await storePage(tx, page, clock()));
    },
  };
}
