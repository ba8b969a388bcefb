import type { Sessions } from "../../accounts/sessions.ts";
import type { Settings } from "../../platform/config/settings.ts";
import type { Db } from "../../platform/database/database.ts";
import type { CacheContext } from "../../platform/http/answer-cache.ts";
import { mount, type Server } from "../../platform/http/server.ts";
import { historyRoutes, publicFeedRoute } from "./history-routes.ts";
import { summaryRoutes } from "./summary-routes.ts";

interface BookContext extends CacheContext {
  db: Db;
  sessions: Sessions;
  settings: Settings;
  /** The token that totals count. */
  token: string;
}

export function bookRoutes(server: Server, context: BookContext): void {
  publicFeedRoute(server, context);
  mount(server, "/analytics", (analytics) => {
    context.sessions.require(analytics);
    summaryRoutes(analytics, context);
    historyRoutes(analytics, context);
  });
}
