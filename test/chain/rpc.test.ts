import { once } from "node:events";
import { createServer } from "node:http";
import { inspect } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { LocalChain } from "../../src/sandbox/chain/local-chain.ts";
import { movableClock } from "../support/clock.ts";
import { connect, startNode } from "./world.ts";

async function startProvider(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `127.0.0.1:${server.address().port}`;
}

const healthy = { status: "healthy" };

describe("Rpc", () => {
  it.each([
    [{ httpStatus: 429 }],
    [{ httpStatus: 503 }],
    [{ rpcError: { code: -32003, message: "internal issue" } }],
    ["reset"],
    ["hang"],
  ])("fails over on %j, and stays with the node that answered", async (fault) => {
    const chain = new LocalChain();
    const [first, second] = [await startNode(chain), await startNode(chain)];
    const rpc = connect([first.url, second.url], { timeoutMs: 1500 });
    first.faults.failNext(fault);
    expect(await rpc.call("getHealth")).toMatchObject(healthy);
    await rpc.call("getHealth");
    expect([first.calls.getHealth, second.calls.getHealth]).toEqual([1, 2]);
  });

  it.each([
    [20, 20_000],
    [86_400, 60_000],
    ["Fri, 01 Jan 2100 00:00:00 GMT", 60_000],
  ])("leaves a node alone after Retry-After: %s, for %i ms", async (retryAfter, rest) => {
    const node = await startNode(new LocalChain());
    const clock = movableClock();
    const rpc = connect([node.url], { clock });
    node.faults.failNext({ httpStatus: 429, retryAfter });
    await expect(rpc.call("getHealth")).rejects.toThrow("HTTP 429");
    clock.advance(rest - 5000);
    await expect(rpc.call("getHealth")).rejects.toThrow("HTTP 429");
    expect(node.calls.getHealth).toBe(1);
    clock.advance(5000);
    expect(await rpc.call("getHealth")).toMatchObject(healthy);
  });

  it.each([
    ["not JSON", "<html>"],
    ["malformed", '{"result":null}'],
    ["too large", " ".repeat(33 * 1024 * 1024)],
  ])("refuses a reply that is %s", async (problem, body) => {
    const host = await startProvider((_request, response) => response.end(body));
    await expect(connect([`http://${host}`]).call("getHealth")).rejects.toThrow(problem);
  });

  it("ends a hanging call when its signal aborts", async () => {
    const stopping = new AbortController();
    const host = await startProvider(() => stopping.abort(new Error("stopping")));
    const call = connect([`http://${host}`]).call("getHealth", undefined, stopping.signal);
    await expect(call).rejects.toThrow("stopping");
  });

  it("sends a key from path, query or user info, and never repeats it", async () => {
    let received;
    const host = await startProvider(({ url, headers }, response) => {
      received = { url, authorization: headers.authorization };
      const message = `denied ${headers.host}${url} PATHKEY q/uerykey p@sskey ${headers.authorization}`;
      response.end(JSON.stringify({ error: { code: -32000, message } }));
    });
    const rpc = connect([`http://user:p%40sskey@${host}/v1/pathkey?token=q%2Fuerykey`]);
    const error = await rpc.call("getHealth").catch((thrown) => thrown);
    expect(received).toEqual({
      url: "/v1/pathkey?token=q%2Fuerykey",
      authorization: `Basic ${btoa("user:p@sskey")}`,
    });
    expect(error.message).toContain('node 1 answered -32000 "denied [hidden]');
    expect(inspect(error, { depth: 9 })).not.toMatch(/pathkey|uerykey|sskey|dXNlc|127\.0/i);
  });

  it("names no address when a connection fails", async () => {
    const host = await startProvider((request) => request.socket.resetAndDestroy());
    await expect(connect([`http://${host}/pathkey`]).call("getHealth")).rejects.toThrow(
      /^Stellar RPC getHealth failed: node 1 could not be reached \(\w+\)\.$/,
    );
  });
});
