import createClient from "openapi-fetch";
import { savedStore } from "../app/store.ts";
import { ApiError, refusalIn } from "./error.ts";
import { hearTime } from "./server-time.ts";
import type { paths } from "./schema.d.ts";

export interface Session {
  token: string;
  address: string;
}

export const session = savedStore<Session>("session");

/** Typed by the OpenAPI document. A call carries the session, unless it has its own token. */
export const api = createClient<paths>({ cache: "no-store" });

const bearer = () => `Bearer ${session.get()?.token ?? ""}`;

api.use({
  onRequest({ request: { headers } }) {
    if (session.get() && !headers.has("authorization")) headers.set("authorization", bearer());
  },
  async onResponse({ request, response }) {
    hearTime(response);
    if (response.ok) return;
    if (response.status === 401 && request.headers.get("authorization") === bearer()) {
      session.set(undefined);
    }
    throw await refusalIn(response);
  },
  onError: () =>
    new ApiError(0, {
      code: "UNREACHABLE",
      message: "The server cannot be reached. Check your connection and try again.",
    }),
});

/** The body of a call. Every refusal has been thrown by then, as an `ApiError`. */
export async function answer<Body>(call: Promise<{ data?: Body }>): Promise<Body> {
  return (await call).data as Body;
}

/** The body that a route answers with, as in `Answer<"/api/v1/creators/me">`. */
export type Answer<
  Path extends keyof paths,
  Method extends keyof paths[Path] = "get",
> = paths[Path][Method] extends { responses: infer Responses }
  ? Json<Responses[keyof Responses & (200 | 201 | 202)]>
  : never;

type Json<Response> = Response extends { content: { "application/json": infer Body } }
  ? Body
  : never;
