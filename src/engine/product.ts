import type { z } from "zod";
import type { ExpectedContract } from "../chain/contract-check.ts";
import type { Rpc } from "../chain/rpc.ts";
import type { Audience } from "../delivery/channels/websocket/audience.ts";
import type { Voice } from "../delivery/voice.ts";
import type { StreamName } from "../platform/config/contracts.ts";
import type { Settings } from "../platform/config/settings.ts";
import type { Db } from "../platform/database/database.ts";
import type { Migration } from "../platform/database/migrate.ts";
import type { Check, CheckParts, Finding } from "../platform/health/check.ts";
import type { Server } from "../platform/http/server.ts";
import type { Job } from "../platform/loop.ts";
import type { Engine } from "./engine.ts";
import type { FollowedContract } from "./followed-contract.ts";

/** All that the app knows of a product. Its folder's `index.ts` exports one. */
export interface Product {
  /** Its events are stored under this name. */
  name: string;
  /** Its heading in the list of settings, and in `doctor`'s report. */
  title: string;
  settings: Record<string, z.ZodType>;
  /** It is on when any of these is set. */
  turnedOnBy: (keyof Settings)[];
  /** They apply whether it is on or not. */
  migrations: Migration[];
  /** Used while it is off too, so that what it has queued is still sent. */
  voice(settings: Settings): Voice;
  contract?: ProductContract;
  /** What health shows of it, beside its contract and indexer. They read only the database. */
  checks?(parts: CheckParts): Check[];
  /** What only `doctor` looks at. The database may not be migrated yet. */
  doctor?: {
    chain?(parts: { settings: Settings; rpc: Rpc }): Promise<Finding[]>;
    data?(db: Db, tables: string[]): Promise<Finding[]>;
  };
  create(engine: Engine): ProductParts | Promise<ProductParts>;
}

export interface ProductContract {
  stream: StreamName;
  indexerTitle: string;
  /** How health tells that the settings name the right contract. */
  expected(settings: Settings): Pick<ExpectedContract, "title" | "kind" | "knownBy" | "examine">;
  followed(engine: Engine): FollowedContract;
}

/** What a product that is on adds to a running app. */
export interface ProductParts {
  /** Served by every process, workers too. */
  healthRoutes(server: Server): void;
  routes(server: Server): void;
  jobs: Job[];
  /** Who hears its events on `/ws`. */
  audience?: Audience;
}
