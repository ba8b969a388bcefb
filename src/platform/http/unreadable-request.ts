import { STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import type { ConnectionError } from "fastify";
import { defaultCode } from "./error-reply.ts";

const refusals: Record<string, [status: number, message: string]> = {
  ERR_HTTP_REQUEST_TIMEOUT: [408, "The request took too long to arrive."],
  HPE_HEADER_OVERFLOW: [431, "The URL and headers are too large."],
};

/** What Node cannot parse reaches no route and no error handler, but gets the same envelope. */
export function refuseUnreadableRequest(error: ConnectionError, socket: Socket): void {
  const [status, message] = refusals[error.code] ?? [400, "The request is not valid HTTP."];
  const body = JSON.stringify({ error: { code: defaultCode(status), message } });
  const lines = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ""}`,
    "Connection: close",
    "Content-Type: application/json",
    `Content-Length: ${body.length}`,
    "",
    body,
  ];
  if (socket.writable) socket.write(lines.join("\r\n"));
  socket.destroy();
}
