import { mount, type Server } from "../platform/http/server.ts";
import { serveAssets } from "../web/assets.ts";
import { configRoute } from "../web/config.ts";
import { pageRoutes } from "../web/pages.ts";
import { rpcRelay } from "../web/rpc-relay.ts";
import type { Engine } from "./engine.ts";

export function serveWebApp(server: Server, engine: Engine): void {
  mount(server, "/api/v1", (api) => {
    configRoute(api, engine.settings);
    if (engine.settings.TIP_SPLITTER_CONTRACT_ID !== undefined) rpcRelay(api, engine);
  });
  mount(server, "", serveAssets);
  mount(server, "", (pages) => pageRoutes(pages, engine));
}
