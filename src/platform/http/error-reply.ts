import { STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import type { ConnectionError, FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { isDatabaseTimeout } from "../database/requests.ts";
import { ApiError } from "./api-error.ts";
import { InvalidInput } from "./validation.ts";

export const errorSchema = z.object({
  error: z.object({
    code: z.string().describe("For programs, such as `SLUG_TAKEN`."),
    message: z.string().describe("For people. Its wording may change."),
    formErrors: z.array(z.string()).optional().describe("What is wrong with the input as a whole."),
    fieldErrors: z
      .record(z.string(), z.array(z.string()))
      .optional()
      .describe("What is wrong with each field."),
  }),
});

type Problem = z.infer<typeof errorSchema>["error"] & { status: number };

const defaultCodes: Record<number, string> = {
  400: "BAD_REQUEST",
  401: "UNAUTHORIZED",
  403: "FORBIDDEN",
  404: "NOT_FOUND",
  409: "CONFLICT",
  429: "TOO_MANY_REQUESTS",
};

function defaultCode(status: number): string {
  return defaultCodes[status] ?? "CLIENT_ERROR";
}

export function replyWithError(
  error: FastifyError,
  request: FastifyRequest,
  reply: FastifyReply,
): void {
  const { status, ...problem } = describeError(error);
  const route = request.routeOptions.url;
  if (status === 500) request.log.error({ err: error, route }, "failed");
  if (isDatabaseTimeout(error)) {
    request.log.warn({ route, reason: error.message }, "the database is busy");
    void reply.header("retry-after", 5);
  }
  void reply.status(status).type("application/json").send({ error: problem });
}

function describeError(error: FastifyError): Problem {
  if (error instanceof InvalidInput) {
    const { statusCode: status, code, message, formErrors, fieldErrors } = error;
    return { status, code, message, formErrors, fieldErrors };
  }
  if (error instanceof ApiError) {
    return { status: error.statusCode, code: error.code, message: error.message };
  }
  if (isDatabaseTimeout(error)) {
    const message = "The database is busy and did not answer in time. Try again in a moment.";
    return { status: 503, code: "DATABASE_BUSY", message };
  }

  const status = error.statusCode ?? 500;
  if (status >= 400 && status < 500) {
    return { status, code: defaultCode(status), message: error.message };
  }
  return { status: 500, code: "INTERNAL_SERVER_ERROR", message: "An unexpected error occurred." };
}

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
