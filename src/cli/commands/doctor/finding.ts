import { messageOf } from "../../../platform/operator-error.ts";

/** Neither text may hold a secret, or a URL from the settings: people paste the report. */
export type Finding =
  | { level: "ok"; text: string }
  /** A fault keeps something from working. A warning may be what the operator wants. */
  | { level: "warning" | "fault"; text: string; fix: string };

/** Findings by topic. A topic that does not apply has none. */
export type Report = Record<string, Finding[]>;

export function ok(text: string): Finding {
  return { level: "ok", text };
}

export function warning(text: string, fix: string): Finding {
  return { level: "warning", text, fix };
}

export function fault(text: string, fix: string): Finding {
  return { level: "fault", text, fix };
}

/** For `catch`: a check that throws is a fault, and the other checks go on. */
export function asFault(fix: string): (error: unknown) => Finding[] {
  return (error) => [fault(messageOf(error), fix)];
}
