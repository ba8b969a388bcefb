import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createApp } from "../../src/app/app.ts";
import { readSettings } from "../../src/app/settings.ts";
import { restore } from "../../src/cli/commands/restore.ts";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { serveRpc } from "../../src/sandbox/chain/rpc-server.ts";
import { createServerDatabase, serverUrl } from "../support/database-server.ts";
import { scratchFolder } from "../support/database.ts";
import { memoryLog } from "../support/log.ts";
import { startProviders } from "../support/providers.ts";
import { answerTo, migrationHashes, rowCounts } from "./manifest.ts";

const fixtures = fileURLToPath(new URL("fixtures", import.meta.url));

/** The row counts of a release, where a later migration has moved its rows to other tables. */
function migratedRows(release, rows) {
  if (release !== "0.1.0") return rows;
  const { undecoded_events, book_other_tokens, ...kept } = rows;
  // The fixture's one tip in another token, which paid two wallets, joins the books by asset.
  return {
    ...kept,
    set_aside_events: undecoded_events,
    book_totals: rows.book_totals + book_other_tokens,
    book_days: rows.book_days + 1,
    book_supporters: rows.book_supporters + 1,
    book_collaborators: rows.book_collaborators + 2,
  };
}

/** A CSV file may gain columns at the end of each line. */
function withoutNewColumns(text, before) {
  const old = before.split("\n");
  const lines = text.split("\n");
  return lines.map((line, at) => (line.startsWith(`${old[at]},`) ? old[at] : line)).join("\n");
}

describe.each(readdirSync(fixtures))("the data of release %s", (release) => {
  const manifest = JSON.parse(readFileSync(join(fixtures, release, "manifest.json"), "utf8"));

  it("was made by migrations that have not changed since", () => {
    expect(
      migrationHashes().slice(0, manifest.migrations.length),
      "Add a migration at the end instead. Before a release is tagged, run `npm run fixture`",
    ).toEqual(manifest.migrations);
  });

  it("is restored, migrated and read back whole", { timeout: 180_000 }, async () => {
    const [rpc, providers] = await Promise.all([serveRpc(new LocalChain()), startProviders()]);
    onTestFinished(() => Promise.all([rpc.close(), providers.close()]));
    const environment = {
      ...{ ...manifest.settings, ...providers.settings },
      ...{ STELLAR_NETWORK: "local", SOROBAN_RPC_URL: rpc.url, DATA_DIR: await scratchFolder() },
      DATABASE_URL: serverUrl && (await createServerDatabase()),
    };
    vi.spyOn(console, "log").mockImplementation(() => undefined);
    await restore(environment, join(fixtures, release, "data.backup"));
    const clock = () => new Date(manifest.now);
    const settings = readSettings(environment);
    const app = await createApp({ settings, clock, log: memoryLog().log });
    onTestFinished(() => app.close());

    // A later release may add tables and fields. It may not lose or change any.
    expect(await rowCounts(app.engine.db)).toMatchObject(migratedRows(release, manifest.rows));
    for (const { answer, ...request } of manifest.reads) {
      const now = await answerTo(app.server, request);
      if (answer.text) now.text = withoutNewColumns(now.text, answer.text);
      expect.soft(now, request.path).toMatchObject(answer);
    }

    // No route shows a secret, but a rotation has to open each.
    const rotation = await app.server.inject({
      ...{ method: "POST", url: "/api/admin/keys/rotate", payload: {} },
      headers: { authorization: `Bearer ${settings.ADMIN_TOKEN}` },
    });
    const { columns } = rotation.json();
    expect(columns.filter(({ values }) => values > 0).length).toBeGreaterThanOrEqual(3);
    expect(columns.filter(({ unreadable }) => unreadable > 0)).toEqual([]);
  });
});
