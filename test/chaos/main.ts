import { randomBytes } from "node:crypto";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { InvalidArgumentError, Option, program } from "commander";
import { audit } from "./audit.ts";
import { addCreators } from "./cast.ts";
import { faultsOfRound, inflictFaults, ROUND_MS } from "./faults.ts";
import { sabotage, SABOTAGES } from "./sabotage.ts";
import { startTraffic } from "./traffic.ts";
import { LEDGER_MS, startWorld } from "./world.ts";

function count(text: string) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number above zero.");
}

const options = program
  .name("npm run chaos --")
  .option("--short", "one round: each fault once, and a few thousand tips")
  .option("--embedded", "one process on the embedded database")
  .option("--seed <text>", "repeats the faults and the traffic of an earlier run")
  .option("--tips <count>", "at least this many tips", count)
  .option("--faults <count>", "this many faults", count)
  .option("--build <folder>", "the built code to run", "dist")
  .addOption(
    new Option("--break <part>", "runs a broken copy, which must fail").choices(
      Object.keys(SABOTAGES),
    ),
  )
  .parse()
  .opts();

const { short, embedded = false, seed = randomBytes(4).toString("hex") } = options;
const perRound = faultsOfRound(embedded).length;
const fewTips = embedded ? 1500 : 3000;
const { tips = short ? fewTips : 100_000, faults = short ? perRound : 100 } = options;
const ledgers = (Math.ceil(faults / perRound) * ROUND_MS) / LEDGER_MS;
console.log(`Seed ${seed}: ${tips} tips and ${faults} faults\n`);

const folder = await mkdtemp(join(tmpdir(), "ledgerbell-chaos-"));
const sound = resolve(options.build);
const build = options.break ? await sabotage(sound, folder, options.break) : sound;
const world = await startWorld({ seed, embedded, build, folder });

async function simulate() {
  await world.fleet.ready();
  const creators = await addCreators(world);
  const traffic = startTraffic(world, creators, { tips, tipsPerLedger: Math.ceil(tips / ledgers) });
  const say = (news: string) => console.log(`${new Date().toISOString().slice(11, 19)}  ${news}`);
  const kills = await inflictFaults(world, faults, say);
  await traffic.finish();
  console.log();
  return audit(world, creators, traffic, kills);
}

/** PostgreSQL and a frozen worker would outlive this process, however it ends. */
const cutShort = new Promise<never>((_resolve, reject) => {
  for (const cause of ["SIGINT", "SIGTERM", "uncaughtException"]) process.on(cause, reject);
});

const passed = await Promise.race([simulate(), cutShort]).catch(console.error);
await world.close();
if (passed) await rm(folder, { recursive: true });
console.log(passed ? `Seed ${seed} passed.` : `Seed ${seed} FAILED. The logs are in ${folder}.`);
process.exit(passed ? 0 : 1);
