import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import { connect } from "node:net";
import { describe, expect, it, onTestFinished } from "vitest";
import { createWebhookClient } from "../../src/delivery/channels/webhook/http-client.ts";
import { MINUTE } from "../../src/platform/clock.ts";
import { startReceiver } from "../support/receiver.ts";
import { makeCertificate, postTrusting } from "../support/tls.ts";
import { deliveryRig } from "./rig.ts";

const rig = deliveryRig();
const PASSWORD = "s3cret@100%";

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

/** A proxy that wants a password, and tunnels to loopback alone. `fault` is a status, or its like. */
async function startProxy() {
  const proxy = { url: "", tunnels: [], fault: undefined };
  const server = createServer().on("connect", ({ url, headers }, client) => {
    client.on("error", () => undefined);
    const refuse = (status) => client.end(`HTTP/1.1 ${status} No\r\ncontent-length: 0\r\n\r\n`);
    proxy.tunnels.push(url);
    const [host, port] = url.split(":");
    if (headers["proxy-authorization"] !== `Basic ${btoa(`ann:${PASSWORD}`)}`) return refuse(407);
    if (proxy.fault === "hangs up") return client.destroy();
    if (proxy.fault === "silent") return client.resume().on("end", () => client.end());
    if (proxy.fault || host !== "127.0.0.1") return refuse(proxy.fault ?? 403);
    const upstream = connect(port, host).on("error", () => refuse(503));
    upstream.once("connect", () => {
      client.write("HTTP/1.1 200 Connection established\r\n\r\n");
      client.pipe(upstream).pipe(client);
    });
  });
  proxy.url = `http://ann:s3cret%40100%@127.0.0.1:${await listen(server)}`;
  return Object.assign(proxy, { close: () => server.close() });
}

function startClient(proxy, options = {}) {
  const client = createWebhookClient({
    allowPrivateHosts: true,
    timeoutMs: 20_000,
    maxResponseBytes: 1024,
    maxSockets: 10,
    proxyUrl: proxy.url,
    resolve: async () => ["127.0.0.1"],
    ...options,
  });
  onTestFinished(() => client.close());
  return client;
}

it("tunnels once to the checked address, and keeps the name for SNI, Host and the certificate", async () => {
  const [proxy, certificate] = await Promise.all([startProxy(), makeCertificate()]);
  const port = await listen(
    createHttpsServer(certificate, ({ socket, headers }, response) =>
      response.end(`${socket.servername} ${headers.host} ${"proxy-authorization" in headers}`),
    ),
  );
  const urls = ["hooks.test", "hooks.test", "other.test"].map((name) => `https://${name}:${port}`);
  const answered = { statusCode: 200, body: `hooks.test hooks.test:${port} false` };
  expect(await postTrusting(certificate.cert, urls, { proxyUrl: proxy.url })).toMatchObject([
    answered,
    answered,
    { kind: "unreachable", reason: expect.stringContaining("ERR_TLS_CERT_ALTNAME_INVALID") },
  ]);
  expect(proxy.tunnels).toEqual([`127.0.0.1:${port}`, `127.0.0.1:${port}`]);
});

it("asks for the scheme's port when the URL has none", async () => {
  const proxy = await startProxy();
  proxy.fault = 503;
  await startClient(proxy).post("https://hooks.test/in", {}, "{}");
  expect(proxy.tunnels).toEqual(["127.0.0.1:443"]);
});

it("asks for no tunnel to a name with a private address", async () => {
  const [proxy, { url }] = await Promise.all([startProxy(), startReceiver()]);
  const client = startClient(proxy, { allowPrivateHosts: false });
  const result = await client.post(url.replace("http://127.0.0.1", "https://hooks.test"), {}, "{}");
  expect([result.kind, proxy.tunnels]).toEqual(["refused", []]);
});

it("keeps its deadline while the proxy waits for the receiver", async () => {
  const [proxy, { url }] = await Promise.all([startProxy(), startReceiver()]);
  proxy.fault = "silent";
  expect(await startClient(proxy, { timeoutMs: 300 }).post(url, {}, "{}")).toEqual({
    kind: "unreachable",
    reason: "No answer within 300 ms.",
  });
});

describe("a delivery", () => {
  async function queued() {
    const [proxy, receiver] = await Promise.all([startProxy(), startReceiver()]);
    await rig.endpoint(receiver.url);
    await rig.publish();
    await rig.db.deleteFrom("channelProblems").execute();
    return { proxy, receiver };
  }
  const problems = () => rig.db.selectFrom("channelProblems").select("problem").execute();

  it.each([
    ["is down", (proxy) => proxy.close(), /Check the proxy.*refused/],
    ["wants another password", (proxy) => (proxy.url = proxy.url.replace("ann", "bo")), /password/],
    ["forbids the tunnel", (proxy) => (proxy.fault = 403), /open tunnels.*403/],
    ["hangs up", (proxy) => (proxy.fault = "hangs up"), /Check the proxy.*closed/],
  ])("loses no attempt while the proxy %s, and the operator is told", async (_, spoil, advice) => {
    const { proxy, receiver } = await queued();
    spoil(proxy);
    await rig.worker({ OUTBOUND_PROXY_URL: proxy.url }).drain();
    expect(await rig.deliveries()).toMatchObject([{ state: "waiting", attempts: 0 }]);
    expect([await rig.attempts(), receiver.requests]).toEqual([[], []]);
    const [{ problem }] = await problems();
    expect(problem).toMatch(advice);
    expect(problem).not.toMatch(/s3cret|127\.0/);

    rig.clock.advance(MINUTE);
    await rig.worker({ OUTBOUND_PROXY_URL: (await startProxy()).url }).drain();
    expect(await rig.deliveries()).toMatchObject([{ state: "delivered", attempts: 1 }]);
    expect(await problems()).toEqual([]);
  });

  it("spends an attempt when the proxy finds its receiver down", async () => {
    const { proxy, receiver } = await queued();
    await receiver.close();
    await rig.worker({ OUTBOUND_PROXY_URL: proxy.url }).drain();
    expect(await rig.attempts()).toMatchObject([
      { success: false, response: "The sender's proxy could not connect (503)." },
    ]);
    expect(await problems()).toEqual([]);
  });
});
