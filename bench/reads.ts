import type { Postgres } from "../scripts/postgres.ts";

export async function reads(postgres: Postgres, scale: number): Promise<void> {}
