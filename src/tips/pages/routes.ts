import type { Server } from "../../platform/http/server.ts";

export function pageRoutes(server: Server, context: object): void {}
