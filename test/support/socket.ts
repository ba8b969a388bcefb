import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";

/** A client of `/ws`, closed when the test ends. A refused handshake rejects with its `status`. */
export async function openSocket(origin: string, { token, ...options } = {}) {
  const query = token === undefined ? "" : `?token=${encodeURIComponent(token)}`;
  const socket = new WebSocket(`${origin.replace("http", "ws")}/ws${query}`, options);
  const frames = [];
  const closed = new Promise((resolve) => socket.on("close", resolve));
  onTestFinished(() => socket.terminate());
  await new Promise((resolve, reject) => {
    socket.on("message", (data, isBinary) => {
      resolve(frames.push(isBinary ? { type: "binary" } : JSON.parse(data)));
    });
    socket.on("error", reject);
    socket.on("unexpected-response", (_request, { statusCode: status }) => {
      reject(Object.assign(new Error(`Refused with ${status}.`), { status }));
    });
  });

  const payloads = (type: string) =>
    frames.filter((frame) => frame.type === type).map(({ payload }) => payload);
  const send = (frame) => socket.send(typeof frame === "string" ? frame : JSON.stringify(frame));

  /** Frames are handled in order, so the error for a nameless slug shows that the rest are done. */
  async function settled() {
    send({ type: "subscribe", slug: "?" });
    const isAnswer = ({ payload }) => payload.code === "NOT_FOUND" && /"\?"/.test(payload.message);
    while (!frames.some(isAnswer)) await once(socket, "message");
    frames.splice(frames.findIndex(isAnswer), 1);
  }

  /** Sends a frame, and answers the error that it caused, if any. */
  async function ask(frame) {
    const before = payloads("error").length;
    send(frame);
    await settled();
    return payloads("error")[before];
  }

  return {
    socket,
    frames,
    /** Resolves with the close code. */
    closed,
    send,
    ask,
    payloads,
    ids: () => payloads("event").map(({ eventId }) => eventId),
    async subscribe(fields) {
      expect(await ask({ type: "subscribe", ...fields })).toBeUndefined();
    },
    /** Waits for `count` events, and answers all that have come. */
    async events(count: number) {
      await expect.poll(() => payloads("event").length).toBeGreaterThanOrEqual(count);
      await settled();
      return payloads("event");
    },
  };
}
