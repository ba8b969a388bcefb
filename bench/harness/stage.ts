import { randomBytes } from "node:crypto";
import pg from "pg";
import type { Postgres } from "../../scripts/postgres.ts";
import type { Environment } from "../../src/platform/config/settings.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { serveRpc } from "../../src/sandbox/chain/rpc-server.ts";
import { TipSplitter, type TipSplitterOptions } from "../../src/sandbox/chain/tip-splitter.ts";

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
export async function emptyDatabase(postgres: Postgres): Promise<string> {
  await query(postgres.url, "drop database if exists bench with (force)");
  await query(postgres.url, "create database bench");
  await query(postgres.url, "checkpoint");
  return new URL("/bench", postgres.url).href;
}

export interface Stage {
  chain: LocalChain;
  splitter: TipSplitter;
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
  return { chain, splitter, environment, close: rpc.close };
}
