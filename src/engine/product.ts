import type { z } from "zod";
import type { AnyConsumer } from "../chain/consumer.ts";
import type { ExpectedContract } from "../chain/contract-check.ts";
import type { Rpc } from "../chain/rpc.ts";
import type { Audience } from "../delivery/channels/websocket/audience.ts";
import type { DeliveryPolicy } from "../delivery/policy.ts";
import type { Settings } from "../platform/config/settings.ts";
import type { Db } from "../platform/database/database.ts";
import type { Migration } from "../platform/database/migrate.ts";
import type { Check, CheckParts, Finding } from "../platform/health/check.ts";
import type { Server } from "../platform/http/server.ts";
import type { Job } from "../platform/loop.ts";
import type { Engine } from "./engine.ts";
import type { EventCatalog } from "./event-catalog.ts";

/** All that the app knows of a product. Its folder's `index.ts` exports one. */
export interface Product {
  /** Its events are stored under this name. */
  name: string;
  /** Its heading in the list of settings, and in `doctor`'s report. */
  title: string;
  settings?: Record<string, z.ZodType>;
  /** It is on when any of these is set. */
  turnedOnBy: (keyof Settings)[];
  /** They apply whether it is on or not. */
  migrations: Migration[];
  /** Used while it is off too, so that what it has queued is still sent. */
  deliveryPolicy?(settings: Settings): DeliveryPolicy;
  /** What its accounts' endpoints may ask for. */
  events?: EventCatalog;
  /** What it has the follower read. */
  sources?: ProductSource[];
  /** What acts on the events of a source, its own or an earlier product's. Called once. */
  consumers?(engine: Engine): AnyConsumer[];
  /** What health shows of it, beside its contract and indexer. They read only the database. */
  checks?(parts: CheckParts): Check[];
  /** What only `doctor` looks at. The database may not be migrated yet. */
  doctor?: {
    chain?(parts: { settings: Settings; rpc: Rpc }): Promise<Finding[]>;
    data?(db: Db, tables: string[]): Promise<Finding[]>;
  };
  create(engine: Engine): ProductParts | Promise<ProductParts>;
}

type SettingOf<Value> = {
  [Name in keyof Settings]-?: Settings[Name] extends Value ? Name : never;
}[keyof Settings];

/** A contract that the settings name. */
export interface ProductSource {
  name: string;
  /** That of its indexer's check. */
  title: string;
  idSetting: SettingOf<string | undefined>;
  startSetting: SettingOf<number>;
  /** Without it, its gauges have Novatip's names. */
  metricsPrefix?: string;
  /** How health tells that the settings name the right contract. */
  expected(settings: Settings): Pick<ExpectedContract, "title" | "kind" | "knownBy" | "examine">;
  /** Throws unless the contract in the settings can take the place of `previousId`. */
  checkSwitch(engine: Engine, previousId: string, signal: AbortSignal): Promise<void>;
}

/** What a product that is on adds to a running app. */
export interface ProductParts {
  /** Served by every process, workers too. */
  healthRoutes(server: Server): void;
  /** The `db` of this `engine` is the requests' share of the connections, with timeouts. */
  routes(server: Server, engine: Engine): void;
  jobs: Job[];
  /** Who hears its events on `/ws`. */
  audience?: Audience;
}
