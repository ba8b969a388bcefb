import { cp, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";

/** Bugs that the simulation has to catch, as edits of the built code. */
export const SABOTAGES = {
  /** The cursor commits before the page that it has passed. */
  commit: {
    file: "chain/consumer.js",
    sound: "await cleanUp(tx);",
    broken: `
      const { sql } = await import("kysely");
      await cleanUp(tx);
      await sql\`commit; begin\`.execute(tx);`,
  },
  /** A worker records its result although another has taken over its lease. */
  lease: {
    file: "delivery/journal/settle.js",
    sound: "= (result.event_seq, result.endpoint_id, result.version)",
    broken: "= (result.event_seq, result.endpoint_id, deliveries.version)",
  },
  /** A lease runs out while its request is still in flight. */
  expiry: {
    file: "delivery/dispatcher.js",
    sound: "channel.timeoutMs + LEASE_MARGIN",
    broken: "700",
  },
  /** The collector makes up for missed periods. */
  period: {
    file: "billing/apply-page.js",
    sound: "Math.max(nextDueLedger, event.ledger + schedule.periodLedgers)",
    broken: "nextDueLedger",
  },
};

/** Copies `build` into `folder`, breaks the copy, and answers where it is. */
export async function sabotage(build: string, folder: string, name: string) {
  const { file, sound, broken } = SABOTAGES[name];
  const copy = join(folder, "dist");
  await cp(build, copy, { recursive: true });
  await cp(join(build, "..", "package.json"), join(folder, "package.json"));
  await symlink(join(build, "..", "node_modules"), join(folder, "node_modules"));
  const code = await readFile(join(copy, file), "utf8");
  if (!code.includes(sound)) throw new Error(`${file} no longer has: ${sound}`);
  await writeFile(join(copy, file), code.replace(sound, broken));
  return copy;
}
