import type { Audience } from "../../delivery/channels/websocket/audience.ts";
import type { Server } from "../../platform/http/server.ts";
import type { Job } from "../../platform/loop.ts";

/** What a product that is turned on adds to the app. */
export interface Product {
  /** Served by every process, workers too. */
  healthRoutes(server: Server): void;
  routes(server: Server): void;
  jobs: Job[];
  /** Who hears its events on `/ws`. */
  audience?: Audience;
}
