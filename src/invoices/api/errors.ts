import { z } from "zod";
import { ApiError } from "../../platform/http/api-error.ts";
import type { errorSchema } from "../../platform/http/error-reply.ts";
import type { Server } from "../../platform/http/server.ts";

const refusal = z.object({
  error: z.string(),
  retryAfter: z.int().optional().describe("On a 429: when to try again, in Unix seconds."),
});

/** Gives the errors of `scope` ILN's shape, in which `error` is only the message. */
export function flattenErrors(scope: Server): void {
  scope.addHook("onRoute", (route) => {
    const response = { "4xx": refusal, "5xx": refusal, ...(route.schema?.response as object) };
    route.schema = { ...route.schema, response };
  });
  scope.addHook("preSerialization", (_request, _reply, payload, done) => {
    const { error } = payload as Partial<z.infer<typeof errorSchema>>;
    done(null, typeof error === "object" ? { error: error.message } : payload);
  });
}

export function badRequest(message: string): ApiError {
  return new ApiError(400, "BAD_REQUEST", message);
}
