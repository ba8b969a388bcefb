import type { Engine } from "../engine/engine.ts";
import { mount, type Server } from "../platform/http/server.ts";
import { creatorPreview } from "../tips/pages/preview.ts";
import { serveAssets } from "../web/assets.ts";
import { configRoute } from "../web/config.ts";
import { pageRoutes } from "../web/pages.ts";
import { rpcRelay } from "../web/rpc-relay.ts";

export function serveWebApp(server: Server, engine: Engine): void {
  const channels = engine.configuredChannels.map(({ name }) => name);
  const context = { ...engine, channels };
  mount(server, "/api/v1", (api) => configRoute(api, context));
  if (engine.settings.TIP_SPLITTER_CONTRACT_ID !== undefined) {
    mount(server, "/api/v1", (api) => rpcRelay(api, engine));
  }
  mount(server, "", serveAssets);
  pageRoutes(server, { ...context, previewOf: (name) => creatorPreview(engine, name) });
}
