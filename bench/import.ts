import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { StrKey } from "@stellar/stellar-sdk/base";
import type { Postgres } from "../scripts/postgres.ts";
import type { Environment } from "../src/platform/config/settings.ts";
import { LATEST_SCHEMA } from "../test/import/novatip-schema.ts";
import { whole } from "./harness/compare.ts";
import { emptyDatabase, LEDGERBELL, query, setStage } from "./harness/stage.ts";

const TIPS = 1_000_000;
const CREATORS = 1000;
const TARGET_SECONDS = 120;

const PRINT_PEAK_KB = `data:text/javascript,
  process.on("exit", () => console.log(process.resourceUsage().maxRSS))`;

/** `ledgerbell import novatip` into each database, and then a backup and a restore of the result. */
export async function importing(postgres: Postgres, scale: number): Promise<void> {
  const tips = Math.round(TIPS * scale);
  const stage = await setStage();
  const folder = await mkdtemp(join(tmpdir(), "ledgerbell-bench-"));
  try {
    const wallets = Array.from({ length: CREATORS }, (_, index) => {
      const owner = StrKey.encodeEd25519PublicKey(randomBytes(32));
      stage.splitter.seedJar({ jarId: `@creator${index + 1}`, owner });
      return owner;
    });
    const source = await fillNovatip(postgres, wallets, tips);
    const embedded = { ...stage.environment, DATA_DIR: folder };
    const server = async (): Promise<Environment> => ({
      ...embedded,
      DATABASE_URL: await emptyDatabase(postgres),
    });
    const [importing, file] = [["import", "novatip", source], join(folder, "backup")];
    // Starting up and reading the jars take the same time at any scale.
    const target = scale === 1 ? TARGET_SECONDS : undefined;

    console.log(`\nMoving ${whole(tips)} tips of ${whole(CREATORS)} creators`);
    await measure("import into PostgreSQL", importing, await server(), target);
    await measure("import into embedded", importing, embedded, target);
    await measure("backup of embedded", ["backup", file], embedded);
    await measure("restore into PostgreSQL", ["restore", file], await server());
  } finally {
    await stage.close();
    await rm(folder, { recursive: true, force: true });
    await query(postgres.url, "drop database if exists novatip with (force)");
  }
}

/** The newest tenth of the tips still have their notifications, and half of those are read. */
async function fillNovatip(postgres: Postgres, wallets: string[], tips: number): Promise<string> {
  await query(postgres.url, "create database novatip");
  const url = new URL("/novatip", postgres.url).href;
  await query(
    url,
    `${LATEST_SCHEMA}
    insert into "Creator" (id, "walletAddress", slug, "jarId")
    select 'c' || n, wallet, 'creator' || n, '@creator' || n
    from unnest('{${wallets.join()}}'::text[]) with ordinality listed(wallet, n);

    insert into "Tip"
      (id, "txHash", ledger, "ledgerAt", "fromAddress", amount, message, "creatorId", "jarId")
    select 'c' || lpad(n::text, 8, '0') || left(md5(n::text), 16),
      encode(sha256(n::text::bytea), 'hex'), n / 3, timestamp '2026-01-01' + n * interval '30 s',
      'G' || upper(rpad(md5((n % 49999)::text), 55, 'A')), 1000000 + n % 977 * 100000,
      'Thank you for the stream!', 'c' || creator, '@creator' || creator
    from generate_series(1, ${tips}) n,
      lateral (select 1 + abs(hashint4(n) % ${wallets.length}) as creator) chosen;

    insert into "Notification" (id, "creatorId", payload, "createdAt", "readAt")
    select 'n' || id, "creatorId",
      jsonb_build_object('from', "fromAddress", 'amount', amount, 'message', message,
        'ledger', ledger, 'txHash', "txHash"),
      "ledgerAt", case when ledger % 2 = 0 then "ledgerAt" end
    from "Tip" where ledger > ${tips} * 0.3;
    analyze`,
  );
  return url;
}

/** An import whose totals differ from the source's exits with an error, which ends the benchmark. */
async function measure(
  name: string,
  args: string[],
  env: Environment,
  target?: number,
): Promise<void> {
  const command = ["--import", PRINT_PEAK_KB, fileURLToPath(LEDGERBELL), ...args];
  const startedAt = performance.now();
  const { stdout } = await promisify(execFile)(process.execPath, command, { env });
  const seconds = (performance.now() - startedAt) / 1000;
  const peakMb = Number(stdout.trimEnd().split("\n").at(-1)) / 1024;
  const verdict = target && `, target ${whole(target)} s: ${seconds < target ? "met" : "MISSED"}`;
  console.log(
    `  ${name.padEnd(28)}${seconds.toFixed(1).padStart(7)} s, peak ${whole(peakMb)} MB${verdict ?? ""}`,
  );
}
