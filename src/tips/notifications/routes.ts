import type { Server } from "../../platform/http/server.ts";

export function notificationRoutes(server: Server, context: object): void {}
