import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { MINUTE, SECOND } from "../../src/platform/clock.ts";
import { apiClient } from "../support/api-client.ts";
import { sleep, until } from "./wait.ts";

const RESTART_DELAY = SECOND / 2;

interface Launch {
  /** The folder of the built code. */
  build: string;
  /** Holds the logs, and no `.env`. */
  folder: string;
  environment: Record<string, string>;
}

/** One `ledgerbell serve`, started again whenever it ends, as a supervisor would. */
export class Member {
  readonly name: string;
  readonly role: string;
  /** Known only while it is ready. */
  url: string | undefined;
  isFrozen = false;
  /** How often it ended unasked after it was ready. One that finds no database may fail to start. */
  crashes = 0;
  #child: ChildProcess;
  #isWanted = true;
  readonly #supervising: Promise<void>;

  constructor(name: string, role: string, launch: Launch) {
    this.name = name;
    this.role = role;
    this.#supervising = this.#supervise(launch);
  }

  kill() {
    this.url = undefined;
    this.#child.kill("SIGKILL");
  }

  async freeze(duration: number) {
    const child = this.#child;
    this.isFrozen = child.kill("SIGSTOP");
    await sleep(duration);
    child.kill("SIGCONT");
    this.isFrozen = false;
  }

  async stop(signal: NodeJS.Signals) {
    this.#isWanted = false;
    this.#child.kill(signal);
    await this.#supervising;
  }

  async #supervise({ build, folder, environment }: Launch) {
    const command = [join(build, "cli", "main.js"), "serve"];
    if (this.role !== "all") command.push("--role", this.role);
    const env = { ...environment, PGAPPNAME: this.name };
    while (this.#isWanted) {
      const child = (this.#child = spawn(process.execPath, command, { cwd: folder, env }));
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input }).on("line", (line) => {
          appendFileSync(join(folder, `${this.name}.log`), `${line}\n`);
          if (line.includes('"msg":"ready"')) this.url = JSON.parse(line).url;
        });
      }
      await once(child, "close");
      if (this.url && this.#isWanted && child.signalCode !== "SIGKILL") this.crashes += 1;
      this.url = undefined;
      await sleep(RESTART_DELAY);
    }
  }
}

export function startFleet(roles: string[], launch: Launch) {
  const members = roles.map((role, index) => new Member(`${role}-${index + 1}`, role, launch));
  const apis = members.filter(({ role }) => role !== "worker");
  const workers = members.filter(({ role }) => role !== "api");
  let turn = 0;

  const unmanned: { from: number; to: number }[] = [];
  let lookedAt = Date.now();
  setInterval(() => {
    const span = { from: lookedAt, to: (lookedAt = Date.now()) };
    if (!workers.some(({ url, isFrozen }) => url && !isFrozen)) unmanned.push(span);
  }, 100).unref();

  /** As a client behind a load balancer: it tries again after a 5xx or a broken connection. */
  const api = apiClient(async ({ method, path, headers, body }) => {
    let trouble = "no API process was ready";
    const answer = await until(async () => {
      const { url } = apis[turn++ % apis.length];
      if (!url) return undefined;
      try {
        const signal = AbortSignal.timeout(MINUTE);
        const reply = await fetch(url + path, { method, headers, body, signal });
        const [status, text] = [reply.status, await reply.text()];
        if (status < 500) return { status, text, headers: Object.fromEntries(reply.headers) };
        trouble = text;
      } catch (error) {
        trouble = String(error);
      }
    }, 2 * MINUTE);
    if (answer) return answer;
    throw new Error(`${method} ${path} failed for two minutes: ${trouble}`);
  });

  return {
    api,
    members,
    apis,
    workers,
    /** For how much of this time no worker was up: each was starting or frozen. */
    timeWithoutWorker: (since: number, until: number) =>
      unmanned
        .filter(({ from, to }) => since <= from && to <= until)
        .reduce((total, { from, to }) => total + to - from, 0),
    async ready() {
      const isReady = await until(() => members.every(({ url }) => url), 2 * MINUTE);
      if (!isReady) throw new Error("The processes did not start.");
    },
    stop: (signal: NodeJS.Signals) => Promise.all(members.map((member) => member.stop(signal))),
  };
}
