import type { Server } from "../platform/http/server.ts";
import type { Engine } from "./engine.ts";

export async function operatorRoutes(server: Server, engine: Engine): Promise<void> {}
