import { Gauge, type Registry } from "prom-client";
import { type Clock, later, SECOND } from "../clock.ts";
import type { Log } from "../log.ts";
import type { Job } from "../loop.ts";
import { messageOf, OperatorError } from "../operator-error.ts";
import { type Check, fault, type Finding, type Level, LEVELS, warning, worst } from "./check.ts";

export interface CheckResult extends Pick<Check, "name" | "title"> {
  level: Level;
  findings: Finding[];
}

export interface HealthReport {
  status: Level;
  checks: CheckResult[];
}

const CHECK_EVERY = 30 * SECOND;
const DEADLINE = 5 * SECOND;

const UNANSWERED = warning("It could not be checked in time.", "See the other checks.");
const BROKEN = fault("It could not be checked.", "The log has the reason.");

/** Runs the checks for whoever asks, and writes to the log when their findings change. */
export class HealthMonitor implements Job {
  readonly name = "health monitor";
  readonly #checks: Check[];
  readonly #clock: Clock;
  readonly #log: Log;
  readonly #startedAt: Date;
  /** Callers share a run, so that however many ask, each check runs once at a time. */
  readonly #running = new Map<Check, Promise<Finding[]>>();
  /** Why each check last threw. */
  readonly #errors = new Map<string, string>();
  readonly #logged = new Map<string, string>();

  constructor(checks: Check[], { clock, log }: { clock: Clock; log: Log }) {
    this.#checks = checks;
    this.#clock = clock;
    this.#log = log;
    this.#startedAt = clock();
  }

  async report(checks = this.#checks): Promise<HealthReport> {
    const results = await Promise.all(
      checks.map(async (check) => {
        const findings = await this.#findings(check);
        return { name: check.name, title: check.title, level: worst(findings), findings };
      }),
    );
    return { status: worst(results), checks: results };
  }

  /** Throws if a finding shows that the settings are wrong, and logs any other problem. */
  async checkStart(): Promise<void> {
    const { checks } = await this.report(this.#checks.filter((check) => check.isRunAtStart));
    const refusals = checks.flatMap(({ findings }) =>
      findings.flatMap((each) => ("stopsStart" in each ? `${each.text} ${each.fix}` : [])),
    );
    if (refusals.length > 0) throw new OperatorError(refusals.join("\n"));
    for (const result of checks) this.#logChange(result);
  }

  async runOnce(): Promise<number> {
    // The other jobs get a moment to run, or each start would log that they have not.
    if (this.#clock() < later(this.#startedAt, CHECK_EVERY)) return CHECK_EVERY;
    for (const result of (await this.report()).checks) this.#logChange(result);
    return CHECK_EVERY;
  }

  registerMetrics(registry: Registry): void {
    const gauge: Gauge<"check"> = new Gauge({
      name: "ledgerbell_health",
      help: "Each check's level: 0 is ok, 1 a warning and 2 a fault.",
      labelNames: ["check"],
      registers: [registry],
      collect: async () => {
        const { checks } = await this.report();
        for (const { name, level } of checks) gauge.set({ check: name }, LEVELS.indexOf(level));
      },
    });
  }

  #findings(check: Check): Promise<Finding[]> {
    const run = this.#running.get(check) ?? this.#run(check);
    this.#running.set(check, run);
    return within(DEADLINE, run, [UNANSWERED]);
  }

  #run(check: Check): Promise<Finding[]> {
    this.#errors.delete(check.name);
    return check
      .run()
      .catch((error: unknown) => {
        // A driver's error names hosts and users, so it goes to the log alone.
        this.#errors.set(check.name, messageOf(error));
        return [BROKEN];
      })
      .finally(() => this.#running.delete(check));
  }

  #logChange({ name, title, level, findings }: CheckResult): void {
    const problems = findings.filter((finding) => finding.level !== "ok");
    // Not by the texts, whose figures change with every run.
    const state = problems.map((problem) => problem.level + problem.fix).join();
    if (state === (this.#logged.get(name) ?? "")) return;
    this.#logged.set(name, state);
    if (level === "ok") this.#log.info({ check: name }, `${title}: working again`);
    for (const { level, text, fix } of problems) {
      const details = { check: name, fix, reason: this.#errors.get(name) };
      this.#log[level === "fault" ? "error" : "warn"](details, `${title}: ${text}`);
    }
  }
}

/** The work goes on past the deadline, so that a later caller gains from it. */
function within<Result>(ms: number, work: Promise<Result>, otherwise: Result): Promise<Result> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms, otherwise).unref();
    void work.then(resolve).finally(() => clearTimeout(timer));
  });
}
