import type { Clock } from "../clock.ts";
import type { Settings } from "../config/settings.ts";
import type { Db } from "../database/database.ts";
import { messageOf } from "../operator-error.ts";

/** From best to worst. A fault keeps something from working; a warning may come to that. */
export const LEVELS = ["ok", "warning", "fault"] as const;

export type Level = (typeof LEVELS)[number];

/** Neither text may hold a secret, a contact detail or a URL from the settings: people paste them. */
export type Finding =
  | { level: "ok"; text: string }
  | {
      level: "warning" | "fault";
      text: string;
      fix: string;
      /** The settings are certainly wrong, so that running with them could only do harm. */
      stopsStart?: true;
    };

/** Findings by topic. A topic that does not apply has none. */
export type Report = Record<string, Finding[]>;

/** One thing that can be unwell. The console, routes, metrics, log and `doctor` all show each. */
export interface Check {
  /** For machines: a key of `/health/status`, and a metric's label. */
  name: string;
  title: string;
  /** It says something of the settings even before any background job has run. */
  isRunAtStart?: true;
  /** Only reads, and finds at least one thing. */
  run(): Promise<Finding[]>;
}

export interface CheckParts {
  settings: Settings;
  clock: Clock;
  db: Db;
}

export function ok(text: string): Finding {
  return { level: "ok", text };
}

export function warning(text: string, fix: string): Finding {
  return { level: "warning", text, fix };
}

export function fault(text: string, fix: string): Finding & { level: "fault" } {
  return { level: "fault", text, fix };
}

/** For `catch`: a check that throws is a fault, and the other checks go on. */
export function asFault(fix: string): (error: unknown) => Finding[] {
  return (error) => [fault(messageOf(error), fix)];
}

export function worst(judged: { level: Level }[]): Level {
  return LEVELS.findLast((level) => judged.some((each) => each.level === level)) ?? "ok";
}

/** The fix for background work that nobody does. */
export const START_A_WORKER =
  "Start a server or a worker: one with `--role api` does no background work. " +
  "If one runs, its log has the reason.";
