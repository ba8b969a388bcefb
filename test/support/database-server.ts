import { randomBytes } from "node:crypto";
import pg from "pg";

/** Set by `npm run test:postgres`. Without it, tests run on the embedded database. */
export const serverUrl = process.env.TEST_DATABASE_URL;

/** Set by `npm run test:postgres -- --pgbouncer`. Tests then reach the server through it. */
export const poolerUrl = process.env.TEST_POOLER_URL;

/** Answers the URL of a new database on the test server: empty, or a copy of `templateUrl`'s. */
export async function createServerDatabase(templateUrl?: string) {
  const name = `test_${randomBytes(6).toString("hex")}`;
  const template = templateUrl ? new URL(templateUrl).pathname.slice(1) : "template0";
  const client = new pg.Client(serverUrl);
  await client.connect();
  await client.query(`create database ${name} template ${template}`);
  await client.end();
  return new URL(`/${name}`, poolerUrl ?? serverUrl).href;
}

/** The same database, with no pooler between. */
export function directly(url: string) {
  return new URL(new URL(url).pathname, serverUrl).href;
}
