import { createHash } from "node:crypto";
import { sql } from "kysely";
import { migrations } from "../../src/app/migrations.ts";
import { listDataTables } from "../../src/platform/backup/catalogue.ts";

/** Each migration as its name and the hash of its text, in order. */
export function migrationHashes() {
  return migrations.map(
    ({ name, statements }) => `${name} ${createHash("sha256").update(statements).digest("hex")}`,
  );
}

export async function rowCounts(db) {
  const counts = {};
  for (const { name } of await listDataTables(db)) {
    const { rows } = await sql.raw(`select count(*) from ${name}`).execute(db);
    counts[name] = rows[0].count;
  }
  return counts;
}

/** The body of a GET, without the fields that tell the time of the request. */
export async function answerTo(server, { path, token }) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const answer = await server.inject({ url: path, headers });
  if (answer.statusCode !== 200) throw new Error(`${path}: ${answer.statusCode} ${answer.body}`);
  if (!answer.headers["content-type"].includes("json")) return { text: answer.body };
  return JSON.parse(answer.body, (key, value) =>
    /^(ts|exportedAt)$/.test(key) ? undefined : value,
  );
}
