import { randomUUID } from "node:crypto";
import { loadOperator, type Operator } from "../../accounts/operator.ts";
import { acceptGapsRoute } from "../../chain/health-routes.ts";
import { journalRoutes } from "../../delivery/admin/routes.ts";
import { snapshotRoutes } from "../../platform/backup/snapshot.ts";
import { recordServingKey } from "../../platform/database/installation.ts";
import type { HealthMonitor } from "../../platform/health/monitor.ts";
import { checksRoute } from "../../platform/health/routes.ts";
import type { Limit } from "../../platform/http/rate-limits.ts";
import { mount, type Server } from "../../platform/http/server.ts";
import { creatorNames } from "../../tips/creators/names.ts";
import { products } from "../products.ts";
import { keyRoutes, type RotationParts } from "./key-rotation.ts";
import { ADMIN_PREFIX, advertise } from "./running-server.ts";

/** Apart from the global budget, so that a busy address cannot lock the operator out. */
const limit: Limit = { bucket: "admin", perMinute: 600, code: "TOO_MANY_REQUESTS" };

/** The operator's API, as a server that is starting offers it. */
export async function operatorRoutes(
  server: Server,
  parts: RotationParts,
  monitor: HealthMonitor,
): Promise<void> {
  const { settings } = parts;
  const commandToken = randomUUID();
  if (settings.DATABASE_URL === undefined) advertise(server, settings, commandToken);
  await recordServingKey(parts);
  mountAdmin(server, parts, await loadOperator(settings, commandToken), monitor);
}

/** A command that runs these routes in its own process has no `monitor`. */
export function mountAdmin(
  server: Server,
  parts: RotationParts,
  operator: Operator,
  monitor?: HealthMonitor,
): void {
  mount(server, ADMIN_PREFIX, (admin) => {
    operator.require(admin);
    admin.addHook("onRoute", (route) => {
      route.config = { ...route.config, limit };
    });
    admin.addHook("preHandler", (_request, reply, done) => {
      // Bulk work may outlast CONNECTION_TIMEOUT_MS, and Node spares a socket whose timeout is heard.
      reply.raw.once("timeout", () => undefined);
      done();
    });
    if (monitor) checksRoute(admin, monitor);
    journalRoutes(admin, { ...parts, recipients: creatorNames });
    acceptGapsRoute(
      admin,
      parts,
      products.flatMap(({ sources = [] }) => sources.map(({ name }) => name)),
    );
    keyRoutes(admin, parts);
    if (parts.settings.DATABASE_URL === undefined) snapshotRoutes(admin, parts);
  });
}
