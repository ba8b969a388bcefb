import pg from "pg";
import { SECOND } from "../../src/platform/clock.ts";
import type { Fault } from "../../src/sandbox/chain/faults.ts";
import type { Member } from "./fleet.ts";
import { seeded, type Random } from "./random.ts";
import type { Conduct } from "./receivers.ts";
import { sleep, until } from "./wait.ts";
import { LEASE_MS, type World } from "./world.ts";

/** A round's faults overlap in its first seconds. The rest shows whether work resumes by itself. */
export const ROUND_MS = 45 * SECOND;
const STRIKING_MS = 15 * SECOND;
/** Requests in flight. */
const BUSY = 10;

const RPC_ERRORS: Fault[] = [
  { httpStatus: 502 },
  { httpStatus: 429, retryAfter: 1 },
  { rpcError: { code: -32603, message: "database is locked" } },
  "reset",
  "lostAnswer",
];

export interface Kill {
  at: number;
  member: Member;
}

type Stage = World & { random: Random; kills: Kill[] };

/** Does its damage, undoes what does not pass by itself, and says what it did. */
type Strike = (stage: Stage) => Promise<string>;

function kill({ kills }: Stage, member: Member) {
  member.kill();
  kills.push({ at: Date.now(), member });
  return `killed ${member.name}`;
}

/** A frozen one is spared, so that it wakes to find its work taken over. */
const killOneOf =
  (group: "apis" | "workers"): Strike =>
  async (stage) => {
    const awake = () => stage.fleet[group].filter(({ isFrozen }) => !isFrozen);
    await until(() => awake().length > 0, ROUND_MS);
    return kill(stage, stage.random.pick(awake()));
  };

/** At its moment or, if the workers are idle then, as soon as there are sends to cut off. */
const killSender: Strike = async (stage) => {
  await until(() => stage.receivers.inFlight >= BUSY, STRIKING_MS);
  return killOneOf("workers")(stage);
};

/** Chance seldom hits the few milliseconds of a commit, so a lock holds one open for the kill. */
const killMidCommit: Strike = async (stage) => {
  const name = await until(async () => {
    const client = new pg.Client(stage.postgres.url).on("error", () => undefined);
    try {
      await client.connect();
      await client.query("begin; lock table tips in share mode");
      const writer = await until(async () => {
        await client.query("select pg_stat_clear_snapshot()");
        const { rows } = await client.query(`
          select application_name from pg_stat_activity join pg_locks using (pid)
          where relation = 'tips'::regclass and not granted`);
        return stage.fleet.workers.find(({ name }) => name === rows[0]?.application_name);
      }, 2 * SECOND);
      return writer?.isFrozen === false && kill(stage, writer);
    } catch {
      // The database is being restarted.
    } finally {
      await client.end();
    }
  }, 2 * ROUND_MS);
  if (!name) throw new Error("No worker came to store a page.");
  return `${name} in the middle of a page's commit`;
};

const freezeFor =
  (duration: number): Strike =>
  async ({ fleet, random }) => {
    const worker = random.pick(fleet.workers);
    await worker.freeze(duration);
    return `stopped ${worker.name} for ${duration / SECOND} s`;
  };

const restartDatabase: Strike = async ({ postgres, random }) => {
  const mode = random.pick(["fast", "immediate"] as const);
  await postgres.restart(mode);
  return mode === "fast" ? "restarted PostgreSQL" : "crashed PostgreSQL";
};

const failRpc: Strike = async ({ nodes, random }) => {
  for (const { faults } of nodes) {
    for (const error of RPC_ERRORS) faults.failNext(error, { times: random.between(0, 2) });
    faults.failNext("lostAnswer", { method: "sendTransaction" });
    faults.busySends = random.between(0, 2);
  }
  return "made both RPC nodes fail";
};

const hangRpc: Strike = async ({ nodes, random }) => {
  for (const { faults } of nodes) faults.failNext("hang", { times: random.between(1, 2) });
  return "made both RPC nodes time out";
};

const lagRpc: Strike = async ({ nodes, random }) => {
  const lagging = random.pick([nodes, [nodes[0]], [nodes[1]]]);
  for (const { faults } of lagging) faults.lagLedgers = random.between(2, 20);
  await sleep(random.between(3, 8) * SECOND);
  for (const { faults } of lagging) faults.lagLedgers = 0;
  return `made ${lagging.length} of the RPC nodes lag`;
};

const makeReceivers =
  (conduct: Conduct): Strike =>
  async ({ receivers, random }) => {
    const struck = receivers.endpoints.filter(({ outage }) => random.fraction() < 0.25 && !outage);
    for (const endpoint of struck) endpoint.outage = conduct;
    await sleep(random.between(3, 8) * SECOND);
    for (const endpoint of struck) endpoint.outage = undefined;
    return `made ${struck.length} receivers ${conduct}`;
  };

const OUTSIDE = [
  ...[failRpc, hangRpc, lagRpc],
  ...[makeReceivers("fail"), makeReceivers("hang"), makeReceivers("reset")],
];

/** One round. Its first fault comes at once, while work is flowing, and the others at random. */
export function faultsOfRound(embedded: boolean, round = 0): Strike[] {
  if (embedded) return [killSender, killOneOf("workers"), freezeFor(6 * SECOND), ...OUTSIDE];
  // In every other round, the worker is back before it is missed, and the two compete for longer.
  const freeze = freezeFor(round % 2 === 0 ? LEASE_MS + 6 * SECOND : 3 * SECOND);
  return [freeze, killMidCommit, killSender, killOneOf("apis"), restartDatabase, ...OUTSIDE];
}

/** Answers the kills, once `count` faults have struck and passed. */
export async function inflictFaults(world: World, count: number, say: (news: string) => void) {
  const kills: Kill[] = [];
  for (let done = 0, round = 0; done < count; round++) {
    const strikes = faultsOfRound(!world.postgres, round).slice(0, count - done);
    const striking = strikes.map(async (strike, index) => {
      const random = seeded(world.seed, `fault ${done + index}`);
      await sleep(4 * SECOND + (index === 0 ? 0 : random.between(0, STRIKING_MS)));
      say(await strike({ ...world, random, kills }));
    });
    await Promise.all([...striking, sleep(ROUND_MS)]);
    done += strikes.length;
  }
  return kills;
}
