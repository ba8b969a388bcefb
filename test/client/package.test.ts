import { execFile } from "node:child_process";
import { copyFile, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import ts from "typescript";
import { afterAll, beforeAll, expect, it } from "vitest";

const root = fileURLToPath(new URL("../..", import.meta.url));
let project, built;

// Installs the client as the build emits it into a project that has no other package.
beforeAll(async () => {
  project = await mkdtemp(join(tmpdir(), "ledgerbell-client-"));
  const installed = join(project, "node_modules/ledgerbell");
  await mkdir(installed, { recursive: true });
  await copyFile(join(root, "package.json"), join(installed, "package.json"));
  const { options } = ts.getParsedCommandLineOfConfigFile(
    join(root, "tsconfig.build.json"),
    { outDir: join(installed, "dist") },
    ts.sys,
  );
  built = ts.createProgram([join(root, "src/client/index.ts")], options);
  built.emit();
});
afterAll(() => rm(project, { recursive: true }));

it("loads no server code and no dependency", async () => {
  const sources = built.getSourceFiles().filter((file) => !file.isDeclarationFile);
  expect(
    sources
      .map(({ fileName }) => relative(root, fileName))
      .filter((name) => !name.startsWith("src/client/")),
  ).toEqual([]);

  const script = `import * as client from "ledgerbell/client"; console.log(Object.keys(client).join())`;
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--input-type=module", "-e", script],
    { cwd: project },
  );
  expect(stdout.trim().split(",")).toEqual(
    expect.arrayContaining(["constructEvent", "constructTipEvent", "WebhookVerificationError"]),
  );
});

it("ships types in which checking `type` narrows `data`", async () => {
  const file = join(project, "shop.mts");
  await writeFile(
    file,
    `import { constructEvent } from "ledgerbell/client";
    const event = constructEvent("", "", "");
    if (event.type === "charge.succeeded") event.data.txSignature.toUpperCase();
    if (event.type === "mandate.created") event.data.txSignature;`,
  );
  const options = {
    strict: true,
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2022,
    types: [],
    skipDefaultLibCheck: true,
  };
  const problems = ts.getPreEmitDiagnostics(ts.createProgram([file], options));
  expect(problems.map(({ messageText }) => messageText)).toEqual([
    "Property 'txSignature' does not exist on type 'Mandate'.",
  ]);
});
