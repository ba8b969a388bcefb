import pLimit from "p-limit";
import { WebSocket } from "ws";

// Says when all its clients follow the feed, and then how long each tip took to reach them all.
const [url = "", count, slug] = process.argv.slice(2);
const clients = Number(count);
let received = 0;

function follow(): Promise<void> {
  const socket = new WebSocket(url);
  socket.on("open", () => {
    socket.send(JSON.stringify({ type: "subscribe", slug }));
    // A subscription has no reply, but frames are handled in order, and this one earns an error.
    socket.send("{}");
  });
  socket.on("close", (code) => {
    throw new Error(`A client was closed with ${code}.`);
  });
  return new Promise((resolve) => {
    socket.on("message", (data: Buffer) => {
      const { type, timestamp } = JSON.parse(data.toString()) as {
        type: string;
        timestamp: number;
      };
      if (type === "error") resolve();
      if (type === "event" && ++received % clients === 0) process.send?.(Date.now() - timestamp);
    });
  });
}

await pLimit(100).map(Array.from({ length: clients }), follow);
process.send?.("ready");
