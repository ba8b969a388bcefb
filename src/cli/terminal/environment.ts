import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { parse } from "dotenv";
import type { Environment } from "../../platform/config/settings.ts";
import { messageOf, OperatorError } from "../../platform/operator-error.ts";

const BLANK_OR_COMMENT = /^\s*(#|$)/;

/** The process's environment, over `.env` in the working directory. */
export function readEnvironment(): Environment {
  return { ...readEnvFile(), ...process.env };
}

/** dotenv passes over what it cannot read, so it gets one line at a time. No error quotes a line. */
export function readEnvFile(file = ".env"): Environment {
  const values: Environment = {};
  const problems: string[] = [];
  for (const [index, line] of linesOf(file).entries()) {
    if (BLANK_OR_COMMENT.test(line)) continue;
    const [name, value] = Object.entries(parse(line))[0] ?? ["", ""];
    const flaw = name === "" ? "is not NAME=value, or a comment after #" : flawIn(line, value);
    if (flaw) problems.push(`line ${index + 1} ${flaw}`);
    values[name.toUpperCase()] = value;
  }
  if (problems.length === 0) return values;
  throw new OperatorError([`${resolve(file)} needs fixing:`, ...problems].join("\n  - "));
}

function linesOf(file: string): string[] {
  if (!existsSync(file)) return [];
  let text: string;
  try {
    text = readFileSync(file, "utf8");
  } catch (error) {
    throw new OperatorError(`Cannot read ${resolve(file)}: ${messageOf(error)}`);
  }
  if (!text.includes("\0") && !text.includes("\uFFFD")) return text.split(/\r\n?|\n/);
  throw new OperatorError(
    `${resolve(file)} is not UTF-8: it may be UTF-16 or a Windows code page. Save it as UTF-8.`,
  );
}

/** Why `value` may not be what the writer of `line` meant. */
function flawIn(line: string, value: string): string | undefined {
  const [, quote = "", rest = ""] = /[=:]\s*(["'`]?)(.*)/.exec(line) ?? [];
  // `"Acme, Inc." <tips@acme.example>` is a sender, and its quotes belong to it.
  if (/^["'`]/.test(value) && !value.endsWith(">")) {
    return "opens a quote that does not close at the end of the value, on the same line";
  }
  if (quote === "'") return undefined;
  if (/\$[{(]/.test(value)) {
    return "has ${…} or $(…), which is not expanded: write the value out, or put it in single quotes";
  }
  if (quote !== "") return undefined;
  if (/^[“”„‘’]/.test(value)) return "has curly quotes: use straight ones";
  if (value === "" ? line.includes("=#") : rest.startsWith(`${value}#`)) {
    return "has a # that would cut its value short: quote the value, or put a space before a comment";
  }
  return undefined;
}
