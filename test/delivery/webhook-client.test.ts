import { once } from "node:events";
import { createServer as createHttpsServer } from "node:https";
import { createServer as createTcpServer } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createWebhookClient } from "../../src/delivery/channels/webhook/http-client.ts";
import { startReceiver } from "../support/receiver.ts";
import { makeCertificate, postTrusting } from "../support/tls.ts";

const ok = { kind: "answered", statusCode: 200, body: "ok" };
const timedOut = { kind: "unreachable", reason: "No answer within 300 ms." };
const closedEarly = { kind: "unreachable", reason: "The connection was closed without an answer." };
const shutDown = { kind: "unreachable", reason: "The sender was shutting down." };
const toLoopback = async () => ["127.0.0.1"];
const named = (url, name = "hooks.test") => url.replace("127.0.0.1", name);

function startClient(options = {}) {
  const client = createWebhookClient({
    allowPrivateHosts: true,
    timeoutMs: 20_000,
    maxResponseBytes: 1024,
    maxSockets: 1024,
    resolve: toLoopback,
    ...options,
  });
  onTestFinished(() => client.close());
  return { ...client, send: (url) => client.post(url, {}, "{}") };
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

/** A receiver that also records the socket of each request. */
async function startWatchedReceiver(respond = (response) => response.end("ok")) {
  const sockets = [];
  const closings = [];
  const receiver = await startReceiver(({ path }, response) => {
    if (!sockets.includes(response.socket)) {
      closings.push(new Promise((resolve) => response.socket.once("close", resolve)));
    }
    sockets.push(response.socket);
    respond(response, path, sockets.length);
  });
  return { ...receiver, sockets, allClosed: () => Promise.all(closings) };
}

describe("the request", () => {
  test("carries the path, headers and body, and the name as Host", async () => {
    const { url, requests } = await startReceiver();
    const result = await startClient().post(`${named(url)}/in?a=1#b`, { "x-id": "7" }, '"☕"');
    expect(result).toEqual(ok);
    const headers = { "x-id": "7", host: new URL(named(url)).host };
    expect(requests).toMatchObject([{ path: "/in?a=1", headers, body: '"☕"' }]);
  });

  test("turns credentials in the URL into Basic auth", async () => {
    const { url, requests } = await startReceiver();
    await startClient().send(url.replace("//", "//ann:p%40ss:100%@"));
    expect(requests[0].headers.authorization).toBe(`Basic ${btoa("ann:p@ss:100%")}`);
  });

  test("reaches localhost when private hosts are allowed", async () => {
    const { url } = await startReceiver();
    expect(await startClient({ resolve: undefined }).send(named(url, "localhost"))).toEqual(ok);
  });

  test("is not sent with a header that would split it", async () => {
    const { url, requests } = await startReceiver();
    const result = await startClient().post(url, { "x-id": "1\r\nx-more: 2" }, "{}");
    expect([result.kind, requests]).toEqual(["unreachable", []]);
  });
});

describe("the guard", () => {
  test.each([
    ["https://127.0.0.1", "127.0.0.1 is not a public address."],
    ["https://localhost", "localhost is a local name, not a public one."],
    ["https://hooks.test", "hooks.test resolves to a non-public address."],
    ["http://hooks.test", "The URL must use https."],
    ["not a url", "The URL is not valid."],
  ])("refuses %s without connecting", async (origin, reason) => {
    const onConnection = vi.fn((socket) => socket.destroy());
    const host = await listen(createTcpServer(onConnection));
    const result = await startClient({ allowPrivateHosts: false }).send(
      host.replace("127.0.0.1", origin),
    );
    expect(result).toEqual({ kind: "refused", reason });
    expect(onConnection).not.toHaveBeenCalled();
  });
});

describe("the answer", () => {
  test.each([
    [204, {}, {}],
    [307, { location: "/moved" }, { location: "/moved" }],
    [429, { "retry-after": ["30", "60"] }, { retryAfter: "30" }],
  ])("%i is reported as it came", async (statusCode, headers, expected) => {
    const { url, requests } = await startReceiver((_, response) =>
      response.writeHead(statusCode, headers).end(),
    );
    expect(await startClient().send(url)).toEqual({
      kind: "answered",
      statusCode,
      body: "",
      ...expected,
    });
    expect(requests).toHaveLength(1);
  });

  test("is cut at the limit, and its connection closed", async () => {
    const receiver = await startWatchedReceiver((response) =>
      response.writeHead(500).write(Buffer.alloc(50e6, "x")),
    );
    expect(await startClient().send(receiver.url)).toEqual({
      kind: "answered",
      statusCode: 500,
      body: "x".repeat(1024),
    });
    await receiver.allClosed();
  });

  test("holds neither NUL nor half a character", async () => {
    const { url } = await startReceiver((_, response) => response.end("o\0k☕"));
    expect(await startClient({ maxResponseBytes: 5 }).send(url)).toEqual(ok);
  });

  test.each([
    ["stalls", () => undefined],
    ["breaks", (response) => response.destroy()],
  ])("counts when its body %s", async (_, then) => {
    const { url } = await startReceiver((_, response) =>
      response.write("ok", () => then(response)),
    );
    expect(await startClient({ timeoutMs: 1_000 }).send(url)).toEqual(ok);
  });

  test("is not an early hint", async () => {
    const { url } = await startReceiver((_, response) =>
      response.writeEarlyHints({ link: "</a>; rel=preload" }, () => response.destroy()),
    );
    expect(await startClient().send(url)).toEqual(closedEarly);
  });
});

describe("a failure", () => {
  test("names a refused connection without the address", async () => {
    const receiver = await startReceiver();
    await receiver.close();
    expect(await startClient().send(named(receiver.url))).toEqual({
      kind: "unreachable",
      reason: "The connection was refused.",
    });
  });

  test("names a host that does not resolve", async () => {
    const client = startClient({ resolve: () => Promise.reject(new Error("ENOTFOUND")) });
    expect(await client.send("https://hooks.test")).toEqual({
      kind: "unreachable",
      reason: "hooks.test could not be resolved.",
    });
  });

  test.each([
    ["http", /not valid HTTP/],
    ["https", /TLS handshake failed/],
  ])("names a server that does not speak %s", async (scheme, reason) => {
    const host = await listen(
      createTcpServer((socket) => socket.once("data", () => socket.end("220 mail ready\r\n"))),
    );
    expect((await startClient().send(`${scheme}://${host}`)).reason).toMatch(reason);
  });
});

describe("the deadline", () => {
  test.each([
    ["an answer", "http"],
    ["the TLS handshake", "https"],
  ])("closes a socket that waits for %s", async (_, scheme) => {
    const server = createTcpServer();
    const closed = once(server, "connection").then(([socket]) => once(socket.resume(), "close"));
    expect(
      await startClient({ timeoutMs: 300 }).send(`${scheme}://${await listen(server)}`),
    ).toEqual(timedOut);
    await closed;
  });

  test("spares an answer that came in time, while this process was stalled", async () => {
    const stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1_600);
    const { url } = await startReceiver((_request, response) => response.end("ok", stall));
    expect(await startClient({ timeoutMs: 1_500 }).send(url)).toEqual(ok);
  });

  test("covers DNS, and a late answer sends nothing", async () => {
    const { url, requests } = await startReceiver();
    let answer;
    const addresses = new Promise((resolve) => (answer = resolve));
    const client = startClient({ timeoutMs: 300, resolve: () => addresses });
    expect(await client.send(`${named(url)}/late`)).toEqual(timedOut);
    answer(["127.0.0.1"]);
    await startClient().send(`${url}/next`);
    expect(requests.map(({ path }) => path)).toEqual(["/next"]);
  });
});

describe("connections", () => {
  test("are kept alive, with one resolution each", async () => {
    const { url, sockets } = await startWatchedReceiver();
    const resolve = vi.fn(toLoopback);
    const client = startClient({ resolve });
    for (let n = 0; n < 3; n++) expect(await client.send(named(url))).toEqual(ok);
    expect(new Set(sockets).size).toBe(1);
    expect(resolve).toHaveBeenCalledOnce();
  });

  test("are closed oldest first when too many are idle", async () => {
    const { url, sockets } = await startWatchedReceiver();
    const client = startClient({ maxSockets: 100 });
    for (let n = 0; n < 110; n++) await client.send(named(url, `host${n}.test`));
    await client.send(named(url, "host109.test"));
    await client.send(named(url, "host0.test"));
    expect(sockets.slice(-2).map((socket) => sockets.indexOf(socket))).toEqual([109, 111]);
  });

  test("are opened anew for a server that closes each one", async () => {
    const { url, requests } = await startReceiver((_, response) =>
      response.setHeader("connection", "close").end("ok"),
    );
    const client = startClient();
    for (let n = 0; n < 3; n++) expect(await client.send(url)).toEqual(ok);
    expect(requests).toHaveLength(3);
  });

  test.each(["destroy", "resetAndDestroy"])(
    "retry on a fresh socket when a reused one meets %s",
    async (close) => {
      const { url, sockets } = await startWatchedReceiver((response, _, count) =>
        count === 3 ? response.socket[close]() : response.end("ok"),
      );
      const client = startClient();
      await Promise.all([client.send(url), client.send(url)]);
      expect(await client.send(url)).toEqual(ok);
      expect([sockets.length, new Set(sockets).size]).toEqual([4, 3]);
    },
  );

  test("retry only once, and never after a reset on a fresh socket", async () => {
    const { url, requests } = await startWatchedReceiver((response, path) =>
      path === "/warm" ? response.end() : response.socket.resetAndDestroy(),
    );
    const client = startClient();
    await client.send(`${url}/warm`);
    expect(await client.send(`${url}/reused`)).toEqual(closedEarly);
    expect(await client.send(`${url}/fresh`)).toEqual(closedEarly);
    expect(requests.map(({ path }) => path)).toEqual(["/warm", "/reused", "/reused", "/fresh"]);
  });

  test("that hang delay no other on the same origin, and end when the client closes", async () => {
    const receiver = await startWatchedReceiver(
      (response, path) => path === "/well" && response.end("ok"),
    );
    const client = startClient();
    const hanging = Array.from({ length: 50 }, () => client.send(`${receiver.url}/hang`));
    await receiver.waitFor(50);
    expect(await Promise.race([...hanging, client.send(`${receiver.url}/well`)])).toEqual(ok);

    await client.close();
    expect(await Promise.all([...hanging, client.send(receiver.url)])).toEqual(
      Array(51).fill(shutDown),
    );
    await receiver.allClosed();
  });

  test("that are still in their handshake end when the client closes", async () => {
    const [server, client] = [createTcpServer(), startClient()];
    const post = client.send(`https://${await listen(server)}`);
    const [socket] = await once(server, "connection");
    const closed = new Promise((resolve) =>
      socket.on("error", resolve).on("close", resolve).resume(),
    );
    const closedAt = performance.now();
    await client.close();
    expect(await post).toEqual(shutDown);
    await closed;
    expect(performance.now() - closedAt).toBeLessThan(10_000);
  });

  test("to a stalled name share one query and delay no other name", async () => {
    const { url } = await startReceiver();
    const resolve = vi.fn((name) =>
      name === "stalled.test" ? new Promise(() => undefined) : toLoopback(),
    );
    const client = startClient({ resolve });
    const stalled = Array.from({ length: 20 }, () => client.send(named(url, "stalled.test")));
    expect(await Promise.race([...stalled, client.send(named(url))])).toEqual(ok);
    expect(resolve.mock.calls).toEqual([["stalled.test"], ["hooks.test"]]);
  });
});

describe("a rush to one origin", () => {
  const paths = Array.from({ length: 300 }, (_, n) => `/${n}`);

  test("is followed by another on the same sockets", async () => {
    const { url, sockets } = await startWatchedReceiver((response, path) => response.end(path));
    const client = startClient();
    for (let rush = 0; rush < 2; rush++) {
      const results = await Promise.all(paths.map((path) => client.send(url + path)));
      expect(results.map(({ body }) => body)).toEqual(paths);
    }
    expect(new Set(sockets).size).toBeLessThanOrEqual(paths.length);
  });

  const raw = (headers, body) => ["HTTP/1.1 200 OK", ...headers, "", body].join("\r\n");
  const sized = (body, ...headers) => raw([`content-length: ${body.length}`, ...headers], body);

  test.each([
    ["closes after each", (path) => sized(path, "connection: close")],
    ["closes after each, unannounced", (path) => sized(path)],
    ["ends each by closing", (path) => raw([], path)],
    ["adds one that nobody asked for", (path) => sized(path) + sized("/stray")],
    ["makes each too long", (path) => sized(path.padEnd(2000))],
  ])("gets each its own answer from a server that %s", async (_name, answer) => {
    const answered = [];
    const server = createTcpServer((socket) => {
      socket
        .on("error", () => undefined)
        .once("data", (request) => {
          const [, path] = request.toString().split(" ");
          answered.push(path);
          socket.end(answer(path));
        });
    });
    const [host, client] = [await listen(server), startClient()];
    const results = await Promise.all(paths.map((path) => client.send(`http://${host}${path}`)));
    expect(results.map(({ body }) => body?.trim())).toEqual(paths);
    expect(answered.sort()).toEqual(paths.toSorted());
  });

  test("starts in full behind slow answers, and holds no later request back", async () => {
    const receiver = await startWatchedReceiver(
      (response, path) => path === "/well" && response.end("ok"),
    );
    const client = startClient();
    for (const path of paths) void client.send(receiver.url + path);
    await receiver.waitFor(paths.length);
    expect(await client.send(`${receiver.url}/well`)).toEqual(ok);
  });

  test("ends with the client, and what still waited is never sent", async () => {
    const receiver = await startWatchedReceiver(() => undefined);
    const client = startClient();
    const posts = paths.map((path) => client.send(receiver.url + path));
    await receiver.waitFor(1);
    await client.close();
    expect(await Promise.all(posts)).toEqual(Array(paths.length).fill(shutDown));
    await receiver.allClosed();
    expect(receiver.requests.length).toBeLessThan(paths.length);
  });
});

describe("TLS", () => {
  async function startTlsReceiver() {
    const { cert, key } = await makeCertificate();
    const server = createHttpsServer({ cert, key }, ({ socket }, response) =>
      response.end(socket.servername),
    );
    return { cert, url: `https://${await listen(server)}` };
  }

  test("rejects a certificate that nobody vouches for", async () => {
    const { url } = await startTlsReceiver();
    expect((await startClient().send(named(url))).reason).toMatch(/certificate was not accepted/);
  });

  test("sends the name as SNI and holds the certificate to it", async () => {
    const { cert, url } = await startTlsReceiver();
    const urls = [named(url), named(url), named(url, "other.test")];
    expect(await postTrusting(cert, urls)).toEqual([
      { ...ok, body: "hooks.test" },
      { ...ok, body: "hooks.test" },
      { kind: "unreachable", reason: expect.stringContaining("ERR_TLS_CERT_ALTNAME_INVALID") },
    ]);
  });
});
