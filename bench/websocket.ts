import type { Postgres } from "../scripts/postgres.ts";

export async function websocket(postgres: Postgres, scale: number): Promise<void> {}
