import type { Environment } from "../../../platform/config/settings.ts";
import { readEnvFile } from "../../terminal/environment.ts";
import { print, table, type Output } from "../../terminal/output.ts";
import { examine } from "./examine.ts";
import type { Finding } from "../../../platform/health/check.ts";

const SOME_ARE_FAULTS = 3;

export async function doctor(environment: Environment, options: Output): Promise<number> {
  const topics = Object.entries(await examine(environment, readEnvFile()));
  const findings = topics.flatMap(([topic, found]) => found.map((each) => ({ topic, ...each })));
  const count = (level: Finding["level"]): number =>
    findings.filter((finding) => finding.level === level).length;
  const [faults, warnings] = [count("fault"), count("warning")];

  print(options, { faults, warnings, findings }, [
    ...table(
      findings.flatMap((finding, index) => [
        [
          finding.topic === findings[index - 1]?.topic ? "" : finding.topic,
          finding.level,
          finding.text,
        ],
        ...(finding.level === "ok" ? [] : [["", "", `Fix: ${finding.fix}`]]),
      ]),
    ),
    "",
    `Faults: ${faults}. Warnings: ${warnings}. Nothing was changed or sent.`,
  ]);
  return faults > 0 ? SOME_ARE_FAULTS : 0;
}
