import { writeFile } from "node:fs/promises";
import { format } from "prettier";
import type { z } from "zod";
import { aliases, settingGroups } from "../src/app/settings.ts";
import type { SettingName } from "../src/platform/config/settings.ts";

const introduction = `# Settings

<!-- Generated from the settings' schemas by \`npm run docs\`. -->

Settings come from the environment, then from \`.env\` in the working directory. A blank value counts
as unset. Bad or missing values stop the start, with one message that names each.

\`.env\` is UTF-8, with one \`NAME=value\` to a line; the last line for a name wins. Quote a value that
holds a \`#\`. Nothing is expanded, so \`\${…}\` and \`$(…)\` are refused unless they are in single quotes.

Keys that are not given are generated once, into \`DATA_DIR/secrets\`. In production with
\`DATABASE_URL\`, \`JWT_SECRET\` and \`ENCRYPTION_KEY\` must be given.`;

function row([name, schema]: [string, z.ZodType]): string {
  const { defaultValue } = schema.def as { defaultValue?: string };
  const names = [name, ...(aliases[name as SettingName] ?? [])].map((each) => `\`${each}\``);
  const fallback = defaultValue === undefined ? "" : `\`${defaultValue}\``;
  return `| ${names.join(" or ")} | ${fallback} | ${schema.description ?? ""} |`;
}

const sections = Object.entries(settingGroups).map(([heading, group]) =>
  [`## ${heading}\n`, "| Setting | Default | Meaning |", "|-|-|-|"]
    .concat(Object.entries<z.ZodType>(group).map(row))
    .join("\n"),
);
const page = await format([introduction, ...sections].join("\n\n"), { parser: "markdown" });
await writeFile(new URL("../docs/settings.md", import.meta.url), page);
