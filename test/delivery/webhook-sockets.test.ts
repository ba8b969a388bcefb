import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { failureOf } from "../../src/delivery/channels/webhook/failure.ts";
import { MINUTE } from "../../src/platform/clock.ts";
import { startReceiver } from "../support/receiver.ts";
import { makeCertificate, postTrusting } from "../support/tls.ts";

it("needs one handshake for each of 100 TLS origins, however often it posts to them", async () => {
  const certificate = await makeCertificate();
  let handshakes = 0;
  const options = { ...certificate, keepAliveTimeout: MINUTE };
  const server = createHttpsServer(options, (_request, response) => response.end());
  server.on("secureConnection", () => (handshakes += 1));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const { port } = server.address();
  const urls = Array.from({ length: 300 }, (_, n) => `https://h${n % 100}.hooks.test:${port}`);
  const results = await postTrusting(certificate.cert, urls);
  expect(results).toMatchObject(Array(300).fill({ statusCode: 200 }));
  expect(handshakes).toBe(100);
});

describe.runIf(process.platform === "linux")("under a limit on open files", () => {
  /** Runs `script` beside a channel with default settings, and returns what it passes to `report`. */
  async function withLimit(files: number, script: string) {
    const module = `
      import { closeSync, openSync } from "node:fs";
      import { readSettings } from "./src/app/settings.ts";
      import { webhookChannel } from "./src/delivery/channels/webhook/channel.ts";
      const channel = webhookChannel(readSettings({ WEBHOOK_ALLOW_PRIVATE_HOSTS: "true" }), {});
      const send = async (address) =>
        (await channel.send({ eventId: "1", payload: "{}", address }, new Date())).verdict.kind;
      const report = (result) => console.log(JSON.stringify(result));
      const takeAllFiles = () => {
        const taken = [];
        try {
          while (taken.length < ${files}) taken.push(openSync("/dev/null", "r"));
        } catch {}
        return taken;
      };
      ${script}
      await channel.close();`;
    const command = `ulimit -n ${files} && exec "$0" --import=tsx --input-type=module -e "$1"`;
    const { stdout } = await promisify(execFile)("sh", ["-c", command, process.execPath, module]);
    return JSON.parse(stdout);
  }

  /** Receivers on ports of their own. Returns their URLs as source text. */
  async function startReceivers(count: number, sockets = new Set()) {
    const servers = Array.from({ length: count }, () =>
      createServer({ keepAliveTimeout: MINUTE }, ({ socket }, response) => {
        sockets.add(socket);
        response.end();
      }).listen(0, "127.0.0.1"),
    );
    onTestFinished(() => servers.forEach((server) => server.close()));
    await Promise.all(servers.map((server) => once(server, "listening")));
    return JSON.stringify(servers.map((server) => `http://127.0.0.1:${server.address().port}`));
  }

  it("keeps a connection to each of 2,000 origins when there is room", async () => {
    const sockets = new Set();
    const urls = await startReceivers(2000, sockets);
    const script = `
      const urls = ${urls};
      const round = () => Promise.all(urls.map(send));
      report([...new Set([...(await round()), ...(await round())])]);`;
    expect(await withLimit(4096, script)).toEqual(["delivered"]);
    expect(sockets.size).toBe(2000);
  });

  it("leaves the rest of the process its share, in flight and idle", async () => {
    const script = `
      const urls = ${await startReceivers(400)};
      const verdicts = [];
      while (urls.length > 0) {
        verdicts.push(...(await Promise.all(urls.splice(0, channel.slots).map(send))));
      }
      report({ verdicts: [...new Set(verdicts)], slots: channel.slots, free: takeAllFiles().length });`;
    const { free, ...rest } = await withLimit(256, script);
    expect(rest).toEqual({ verdicts: ["delivered"], slots: 128 });
    expect(free).toBeGreaterThan(80);
  });

  it("blames no endpoint while something else holds every file", async () => {
    const { url } = await startReceiver();
    const script = `
      const urls = ["${url}", "${url.replace("127.0.0.1", "localhost")}"];
      const taken = takeAllFiles();
      const during = await Promise.all(urls.map(send));
      taken.forEach((file) => closeSync(file));
      report([...during, await send(urls[0])]);`;
    expect(await withLimit(256, script)).toEqual(["throttled", "throttled", "delivered"]);
  });
});

const error = (code, address) => Object.assign(new Error(code), { code, address });

it.each([
  ["ENOBUFS", error("ENOBUFS"), "shortage"],
  ["a lack of ports", error("EADDRNOTAVAIL", "192.0.2.1"), "shortage"],
  ["a lack of IPv6", error("EADDRNOTAVAIL", "2001:db8::1"), "unreachable"],
  ["a second address", new AggregateError([error("ENETUNREACH"), error("EMFILE")]), "shortage"],
])("tells whose fault %s is", (_name, cause, kind) => {
  expect(failureOf(cause).kind).toBe(kind);
});
