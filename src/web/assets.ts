import { join } from "node:path";
import fastifyStatic from "@fastify/static";
import { exemptFromLimits } from "../platform/http/rate-limits.ts";
import type { Server } from "../platform/http/server.ts";
import { BUILD_FOLDER } from "./build-folder.ts";

/** Each file's name holds a hash of its content, so a browser may keep it for good. */
export async function serveAssets(scope: Server): Promise<void> {
  exemptFromLimits(scope);
  await scope.register(fastifyStatic, {
    root: join(BUILD_FOLDER, "assets"),
    prefix: "/assets/",
    preCompressed: true,
    immutable: true,
    maxAge: "1y",
    index: false,
    suppressWarning: true,
  });
}
