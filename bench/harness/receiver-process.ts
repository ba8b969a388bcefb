import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

const expected = Number(process.argv[2]);
let received = 0;
let firstAt = 0;

const server = createServer((request, response) => {
  firstAt ||= performance.now();
  request.resume().on("end", () => {
    response.end("ok");
    if (++received === expected) process.send?.((performance.now() - firstAt) / 1000);
  });
});
server.listen({ host: "127.0.0.1", port: 0, backlog: 4096 }, () => {
  process.send?.(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
