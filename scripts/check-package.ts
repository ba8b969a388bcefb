// Installs the packed tarball in an empty folder outside the checkout, and uses it as a user would.
// An argument, such as a git URL, is installed in its place.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import ts from "typescript";

const SANDBOX_DEADLINE_MS = 180_000;

const FOR_USERS = [
  /^(package\.json|README\.md|CHANGELOG\.md|LICENSE|\.env\.example|deploy\/alerts\.yml)$/,
  /^docs\/[\w-]+\.md$/,
  /^dist\/.+\.js$/,
  /^dist\/client\/.+\.d\.ts$/,
  /^dist\/web\/public\/(?!.*\.map$)/,
];

const checkout = fileURLToPath(new URL("..", import.meta.url));
const project = mkdtempSync(join(tmpdir(), "ledgerbell-package-"));
const installed = join(project, "node_modules/ledgerbell");

try {
  writeFileSync(join(project, "package.json"), '{ "private": true, "type": "module" }');
  run("npm", ["install", "--no-audit", "--no-fund", "--prefer-offline", process.argv[2] ?? pack()]);
  const files = installedFiles();
  checkContents(files);
  checkDependencies(files);
  checkClient();
  await checkSandbox();
  console.log(`The package installs and runs. It has ${files.length} files.`);
} finally {
  rmSync(project, { recursive: true, force: true });
}

function run(command: string, args: string[], cwd = project): void {
  execFileSync(command, args, { cwd, stdio: "inherit" });
}

function pack(): string {
  run("npm", ["pack", "--loglevel=error", "--pack-destination", project], checkout);
  return `./${readdirSync(project).find((name) => name.endsWith(".tgz")) ?? ""}`;
}

function installedFiles(): string[] {
  return readdirSync(installed, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(installed, join(entry.parentPath, entry.name)))
    .filter((file) => !file.startsWith("node_modules/"));
}

function isServerCode(file: string): boolean {
  return file.endsWith(".js") && !file.startsWith("dist/web/public/");
}

function checkContents(files: string[]): void {
  const unwanted = files.filter((file) => !FOR_USERS.some((pattern) => pattern.test(file)));
  assert.deepEqual(unwanted, [], "Users need none of these files.");
}

/** Running would not show this: imports load late, and a dependency's own are found by luck. */
function checkDependencies(files: string[]): void {
  const imported = files
    .filter(isServerCode)
    .flatMap((file) => ts.preProcessFile(readFileSync(join(installed, file), "utf8")).importedFiles)
    .map(({ fileName }) => fileName)
    .filter((name) => !name.startsWith(".") && !isBuiltin(name))
    .map((name) => name.split("/", name.startsWith("@") ? 2 : 1).join("/"));
  const manifest = readFileSync(join(installed, "package.json"), "utf8");
  const { dependencies } = JSON.parse(manifest) as { dependencies: object };
  assert.deepEqual([...new Set(imported)].sort(), Object.keys(dependencies).sort());
}

function checkClient(): void {
  writeFileSync(
    join(project, "shop.ts"),
    `import { constructEvent, WebhookVerificationError } from "ledgerbell/client";
    try {
      // @ts-expect-error With no types, this would compile.
      constructEvent("{}", "forged", "secret").noSuchField;
      throw new Error("A forged event was accepted.");
    } catch (error) {
      if (!(error instanceof WebhookVerificationError)) throw error;
    }`,
  );
  const tsc = join(checkout, "node_modules/typescript/bin/tsc");
  run(process.execPath, [tsc, "--strict", "--module", "nodenext", "shop.ts"]);
  run(process.execPath, ["shop.js"]);
}

async function checkSandbox(): Promise<void> {
  // A group of its own, so that a signal reaches the command behind npx and its shell.
  const sandbox = spawn("npx", ["--no", "ledgerbell", "sandbox"], {
    cwd: project,
    env: { ...process.env, PORT: "0", TMPDIR: project },
    stdio: ["ignore", "pipe", "inherit"],
    detached: true,
  });
  const closed = once(sandbox, "close");
  try {
    const signal = AbortSignal.timeout(SANDBOX_DEADLINE_MS);
    for await (const line of createInterface({ input: sandbox.stdout, signal })) {
      const origin = /(http:\/\/[\d.:]+)\/api\/v1/.exec(line)?.[1];
      if (origin === undefined) continue;
      await checkWebApp(origin);
      return;
    }
    assert.fail("The sandbox did not start.");
  } finally {
    sandbox.stdout.resume();
    if (sandbox.pid && sandbox.exitCode === null) process.kill(-sandbox.pid, "SIGTERM");
    await closed;
  }
}

async function checkWebApp(origin: string): Promise<void> {
  async function get(path: string, type: RegExp): Promise<string> {
    const answer = await fetch(origin + path);
    assert.equal(answer.status, 200, `GET ${path} answered ${answer.status}.`);
    assert.match(answer.headers.get("content-type") ?? "", type);
    return answer.text();
  }

  const assets = (await get("/", /html/)).match(/\/assets\/[\w.-]+\.(js|css)/g) ?? [];
  assert.ok(assets.length > 0, "The home page loads no script.");
  for (const asset of assets) await get(asset, /javascript|css/);
  assert.match(await get("/demo", /html/), /Demo Creator/);
  await get("/api/docs", /html/);
}
