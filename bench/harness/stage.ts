import { randomBytes } from "node:crypto";
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { sql } from "kysely";
import pg from "pg";
import type { Postgres } from "../../scripts/postgres.ts";
import { readSettings } from "../../src/app/settings.ts";
import { openStorage, type Storage } from "../../src/app/storage.ts";
import type { Environment } from "../../src/platform/config/settings.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { serveRpc, type RpcServer } from "../../src/sandbox/chain/rpc-server.ts";
import { TipSplitter, type TipSplitterOptions } from "../../src/sandbox/chain/tip-splitter.ts";
import { scratch } from "./scratch.ts";

export const LEDGERBELL = new URL("../../dist/cli/main.js", import.meta.url);

export async function query<Row extends object>(url: string, text: string): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query<Row>(text)).rows;
  } finally {
    await client.end();
  }
}

/** An empty database, on a server with nothing left to write from the round before. */
export async function emptyDatabase(postgres: Postgres, name = "bench"): Promise<string> {
  await query(postgres.url, `drop database if exists ${name} with (force)`);
  await query(postgres.url, `create database ${name}`);
  await query(postgres.url, "checkpoint");
  return new URL(`/${name}`, postgres.url).href;
}

/** Makes an empty database of one kind, and answers the settings that point at it. */
export type Store = () => Promise<Environment>;

export function onServer(postgres: Postgres, name?: string): Store {
  return async () => ({ DATABASE_URL: await emptyDatabase(postgres, name) });
}

export const embeddedStore: Store = async () => ({
  DATA_DIR: await mkdtemp(join(scratch, "data-")),
});

export async function withStorage<Result>(
  environment: Environment,
  work: (storage: Storage) => Promise<Result>,
): Promise<Result> {
  const storage = await openStorage(readSettings(environment));
  return work(storage).finally(() => storage.close());
}

/** Does what the database would have done by now, had its rows come over time. */
export const TIDY_UP = ["vacuum analyze", "checkpoint"];

export function countOf(environment: Environment, rows: string): Promise<number> {
  return withStorage(environment, async ({ db }) => {
    const counted = await sql<{ count: number }>`select count(*) from ${sql.raw(rows)}`.execute(db);
    return counted.rows[0]?.count ?? 0;
  });
}

export function expectCount(what: string, found: number, expected: number): void {
  if (found !== expected) throw new Error(`${found} ${what}, instead of ${expected}.`);
}

export interface Stage {
  chain: LocalChain;
  splitter: TipSplitter;
  rpc: RpcServer;
  /** Default settings, apart from where things are and the permission to reach loopback. */
  environment: Environment;
  close(): Promise<void>;
}

export async function setStage(options: TipSplitterOptions = {}): Promise<Stage> {
  const chain = new LocalChain();
  const splitter = new TipSplitter(chain, options);
  const rpc = await serveRpc(chain);
  const environment = {
    NODE_ENV: "production",
    TRUST_PROXY: "0",
    DATA_DIR: scratch,
    ADMIN_TOKEN: randomBytes(32).toString("hex"),
    API_BASE_URL: "http://localhost:3001",
    HOST: "127.0.0.1",
    PORT: "0",
    LOG_LEVEL: "warn",
    JWT_SECRET: randomBytes(32).toString("hex"),
    ENCRYPTION_KEY: randomBytes(32).toString("hex"),
    STELLAR_NETWORK: "local",
    SOROBAN_RPC_URL: rpc.url,
    TIP_SPLITTER_CONTRACT_ID: splitter.contractId,
    USDC_CONTRACT_ID: splitter.token,
    WEBHOOK_ALLOW_PRIVATE_HOSTS: "true",
  };
  return { chain, splitter, rpc, environment, close: rpc.close };
}
