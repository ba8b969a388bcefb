import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { generate } from "selfsigned";
import { onTestFinished } from "vitest";

/** A self-signed certificate for `hooks.test` and for the names under it. */
export async function makeCertificate() {
  const altNames = ["hooks.test", "*.hooks.test"].map((value) => ({ type: 2, value }));
  const { cert, private: key } = await generate([{ name: "commonName", value: "hooks.test" }], {
    keyType: "ec",
    algorithm: "sha256",
    extensions: [{ name: "subjectAltName", altNames }],
  });
  return { cert, key };
}

/**
 * Posts to each URL in turn, from a process that trusts `cert`, since Node reads extra authorities
 * only at its start. Every name resolves to loopback there.
 */
export async function postTrusting(cert: string, urls: string[], options = {}) {
  const folder = await mkdtemp(join(tmpdir(), "ledgerbell-tls-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  await writeFile(join(folder, "ca.pem"), cert);
  const script = `
    import { createWebhookClient } from "./src/delivery/channels/webhook/http-client.ts";
    const client = createWebhookClient({
      allowPrivateHosts: true, timeoutMs: 20000, maxResponseBytes: 99, maxSockets: 8192,
      resolve: async () => ["127.0.0.1"], ...${JSON.stringify(options)},
    });
    const results = [];
    for (const url of process.argv.slice(1)) results.push(await client.post(url, {}, "{}"));
    await client.close();
    console.log(JSON.stringify(results));`;
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--import=tsx", "--input-type=module", "-e", script, ...urls],
    { env: { ...process.env, NODE_EXTRA_CA_CERTS: join(folder, "ca.pem") } },
  );
  return JSON.parse(stdout);
}
