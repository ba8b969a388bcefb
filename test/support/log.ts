import { pino } from "pino";

/** A log that keeps its lines, for tests that read them. */
export function memoryLog() {
  const lines: string[] = [];
  return { lines, log: pino({ level: "info" }, { write: (line) => void lines.push(line) }) };
}
