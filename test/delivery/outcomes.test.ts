import { once } from "node:events";
import { createServer } from "node:net";
import { Webhook } from "standardwebhooks";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import {
  deleteEndpoint,
  pauseEndpoint,
  replaceSecret,
  resumeEndpoint,
} from "../../src/delivery/endpoints/endpoints.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../src/platform/clock.ts";
import { Vault } from "../../src/platform/secrets/vault.ts";
import { startReceiver } from "../support/receiver.ts";
import { answer, deliveryRig, idsOf } from "./rig.ts";

const rig = deliveryRig();

async function deliverOne(respond?, settings = {}) {
  const receiver = await startReceiver(respond);
  const endpoint = await rig.endpoint(receiver.url);
  const [id] = await rig.publish();
  const worker = rig.worker(settings);
  await worker.drain();
  return { receiver, endpoint, id, worker };
}

const waitOf = (delivery) => delivery.dueAt - rig.clock();

describe("an answer", () => {
  it.each([
    [200, "ok"],
    [204, ""],
    [299, "<html>"],
  ])("of %i delivers, whatever its body", async (status, body) => {
    const { receiver, endpoint, id } = await deliverOne(answer(status, {}, body));
    const [request] = receiver.requests;
    const { "webhook-timestamp": sentAt } = request.headers;
    const signer = new Webhook(endpoint.secret);
    expect(request.headers["webhook-signature"]).toBe(
      signer.sign(id, new Date(sentAt * 1000), request.body),
    );
    expect(await rig.deliveries()).toMatchObject([{ state: "delivered", attempts: 1 }]);
    expect(await rig.attempts()).toMatchObject([{ success: true, statusCode: status, number: 1 }]);
  });

  it.each([
    [
      "after a 100 Continue that was not asked for",
      "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n",
    ],
    [
      "after early hints",
      "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 202 Accepted\r\nContent-Length: 0\r\n\r\n",
    ],
    [
      "with 40 kB of headers",
      `HTTP/1.1 200 OK\r\n${`Set-Cookie: a=${"b".repeat(4000)}\r\n`.repeat(10)}\r\n`,
    ],
    ["with no reason phrase", "HTTP/1.1 200 \r\nContent-Length: 0\r\n\r\n"],
    ["in HTTP/1.0, ended by closing", "HTTP/1.0 200 OK\r\n\r\nok"],
    [
      "with trailers",
      "HTTP/1.1 201 Created\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\nTook: 1\r\n\r\n",
    ],
    ["whose body is cut short", "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nok"],
  ])("of 2xx %s delivers", async (_name, response) => {
    const server = createServer((socket) => socket.once("data", () => socket.end(response)));
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    await rig.endpoint(`http://127.0.0.1:${server.address().port}`);
    await rig.publish();
    await rig.worker().drain();
    expect(await rig.deliveries()).toMatchObject([{ state: "delivered", attempts: 1 }]);
  });

  it("of 200 after 15 s delivers by default, within a lease of under a minute", async () => {
    let respond;
    const receiver = await startReceiver((_request, response) => (respond = () => response.end()));
    await rig.endpoint(receiver.url);
    await rig.publish();
    const { dispatcher } = rig.worker();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    await dispatcher.runOnce();
    await receiver.waitFor(1);
    const [{ leasedUntil }] = await rig.deliveries();
    expect(leasedUntil - rig.clock()).toBeLessThan(50 * SECOND);

    await vi.advanceTimersByTimeAsync(15 * SECOND);
    vi.useRealTimers();
    await new Promise(setImmediate);
    respond();
    await dispatcher.finish();
    expect(await rig.deliveries()).toMatchObject([{ state: "delivered", attempts: 1 }]);
  });

  it("of 503 is retried with the same id, and a fresh signature by the secret of that time", async () => {
    const { receiver, endpoint, id, worker } = await deliverOne(answer(503));
    await replaceSecret(rig.db, endpoint.id, rig.vault.seal("whsec_bmV3IHNlY3JldA=="), rig.clock());
    receiver.respond = answer(200);
    rig.clock.advance(1.1 * MINUTE);
    await worker.drain();

    const [first, second] = receiver.requests;
    const sentAt = Number(second.headers["webhook-timestamp"]);
    expect(idsOf(receiver.requests)).toEqual([id, id]);
    expect(sentAt - first.headers["webhook-timestamp"]).toBeGreaterThanOrEqual(60);
    expect(second.headers["webhook-signature"]).toBe(
      new Webhook("whsec_bmV3IHNlY3JldA==").sign(id, new Date(sentAt * 1000), second.body),
    );
    expect(await rig.deliveries()).toMatchObject([{ state: "delivered", attempts: 2 }]);
  });

  it("that always fails ends as failed after eight attempts on the schedule", async () => {
    const { receiver, worker } = await deliverOne(answer(500, {}, "broken"));
    for (const minutes of [1, 5, 15, 60, 180, 360, 720]) {
      const wait = waitOf((await rig.deliveries())[0]);
      expect(wait / MINUTE).toBeGreaterThan(minutes - 0.2);
      expect(wait / MINUTE).toBeLessThanOrEqual(minutes * 1.1);
      rig.clock.advance(wait);
      await worker.drain();
    }
    expect(receiver.requests).toHaveLength(8);
    expect(await rig.deliveries()).toMatchObject([
      { state: "failed", reason: "max_attempts_exhausted", attempts: 8, lastError: "500 broken" },
    ]);
  });

  it("of 500 with 50 MB is logged as its first kilobyte", async () => {
    await deliverOne(answer(500, {}, "x".repeat(50_000_000)));
    expect(await rig.attempts()).toMatchObject([{ statusCode: 500, response: "x".repeat(1024) }]);
  });

  it("that redirects is not followed, and its owner sees where to", async () => {
    const { receiver } = await deliverOne(answer(307, { location: "/elsewhere" }));
    expect(receiver.requests).toHaveLength(1);
    expect(await rig.attempts()).toMatchObject([
      { success: false, response: expect.stringContaining("Location: /elsewhere") },
    ]);
  });

  it("of 429 holds back the whole endpoint for its Retry-After, at no cost in attempts", async () => {
    const { receiver, worker } = await deliverOne(answer(429, { "retry-after": "600" }));
    receiver.respond = answer(200);
    await rig.publish();
    rig.clock.advance(9 * MINUTE);
    await worker.drain();
    expect(receiver.requests).toHaveLength(1);

    rig.clock.advance(MINUTE);
    await worker.drain();
    expect(await rig.deliveries()).toMatchObject([
      { state: "delivered", attempts: 2 },
      { state: "delivered", attempts: 1 },
    ]);
  });

  it.each([
    ["a date", () => new Date(+rig.clock() + 30 * MINUTE).toUTCString(), 30],
    ["a year", () => "31536000", 60],
    ["nonsense", () => "soon", 1],
  ])("with a Retry-After of %s waits within bounds", async (_name, header, minutes) => {
    await deliverOne(answer(503, { "retry-after": header() }));
    expect(waitOf((await rig.deliveries())[0]) / MINUTE).toBeCloseTo(minutes, 0);
  });

  it("of 410 pauses the endpoint and tells its owner", async () => {
    const { receiver, endpoint, worker } = await deliverOne(answer(410));
    await rig.publish();
    rig.clock.advance(HOUR);
    await worker.drain();
    expect(receiver.requests).toHaveLength(1);
    expect(await rig.deliveries()).toMatchObject([{ reason: "paused" }, { reason: "paused" }]);
    const paused = (await rig.notices()).find(({ type }) => type === "endpoint.paused");
    expect(paused.recipient).toBe("alice");
    expect(JSON.parse(paused.payload)).toMatchObject({
      endpointId: endpoint.publicId,
      channel: "webhook",
      statusCode: 410,
    });
  });

  it("that fails tells the owner once an hour", async () => {
    const { worker } = await deliverOne(answer(500));
    const failures = async () =>
      (await rig.notices()).filter(({ type }) => type === "endpoint.failed");
    await rig.publish(3);
    await worker.drain();
    expect(await failures()).toHaveLength(1);
    rig.clock.advance(HOUR);
    await worker.drain();
    expect(await failures()).toHaveLength(2);
  });
});

describe("an endpoint", () => {
  it("that the guard refuses is not tried again", async () => {
    const { receiver } = await deliverOne(undefined, { WEBHOOK_ALLOW_PRIVATE_HOSTS: "false" });
    expect(receiver.requests).toEqual([]);
    expect(await rig.deliveries()).toMatchObject([
      { state: "failed", reason: "invalid_recipient" },
    ]);
  });

  it("whose secret cannot be decrypted gets nothing unsigned", async () => {
    const receiver = await startReceiver();
    const { id } = await rig.endpoint(receiver.url);
    await replaceSecret(rig.db, id, new Vault("08".repeat(32)).seal("lost"), rig.clock());
    await rig.publish();
    await rig.worker().drain();
    expect(receiver.requests).toEqual([]);
    expect(await rig.deliveries()).toMatchObject([
      { state: "failed", reason: "unreadable", lastError: "WEBHOOK_SECRET_DECRYPT_FAILED" },
    ]);
  });

  it("that is paused gets the last seven days when it is resumed", async () => {
    const receiver = await startReceiver();
    const { id } = await rig.endpoint(receiver.url);
    const worker = rig.worker();
    await pauseEndpoint(rig.db, id, rig.clock());
    await rig.publish();
    await worker.drain();
    rig.clock.advance(7 * DAY);
    const recent = await rig.publish();
    await worker.drain();
    expect(receiver.requests).toEqual([]);

    await resumeEndpoint(rig.db, id, rig.clock());
    await worker.drain();
    expect(idsOf(receiver.requests)).toEqual(recent);
    expect(await rig.deliveries()).toMatchObject([
      { state: "failed", reason: "expired", attempts: 0 },
      { state: "delivered" },
    ]);
  });

  it("that is resumed just as a delivery is being set aside still gets it", async () => {
    const receiver = await startReceiver();
    const { id } = await rig.endpoint(receiver.url);
    const worker = rig.worker();
    await pauseEndpoint(rig.db, id, rig.clock());
    const ids = await rig.publish();
    await worker.dispatcher.runOnce();
    await resumeEndpoint(rig.db, id, rig.clock());
    await worker.dispatcher.finish();
    await worker.drain();
    expect(idsOf(receiver.requests)).toEqual(ids);
  });

  it("that is deleted with work queued is sent nothing more", async () => {
    const { receiver, endpoint, worker } = await deliverOne(answer(500));
    await rig.publish(40);
    await deleteEndpoint(rig.db, endpoint);
    rig.clock.advance(DAY);
    await worker.drain();
    expect(receiver.requests).toHaveLength(1);
    expect(await rig.deliveries()).toEqual([]);
    expect(await rig.attempts()).toEqual([]);
  });

  it("that vanishes as a delivery is published leaves nothing that loops", async () => {
    await rig.endpoint((await startReceiver()).url);
    await rig.publish();
    await rig.db.deleteFrom("endpoints").execute();
    await rig.worker().drain();
    expect(await rig.deliveries()).toMatchObject([{ state: "failed", reason: "skipped" }]);
  });
});
