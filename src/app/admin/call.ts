import { request } from "undici";

export const ADMIN_PREFIX = "/api/admin";

export interface Call {
  method: "GET" | "POST";
  path: string;
  query?: Record<string, string>;
  body?: object;
}

export interface Answer {
  statusCode: number;
  json: unknown;
}

export interface Access {
  origin: string;
  token: string;
}

export async function overHttp(server: Access, call: Call, signal?: AbortSignal): Promise<Answer> {
  const { url, ...options } = asRequest(call, server.token);
  const answer = await request(server.origin + url, { ...options, signal, headersTimeout: 0 });
  return { statusCode: answer.statusCode, json: await answer.body.json() };
}

export function asRequest(
  { method, path, query, body }: Call,
  token: string,
): Pick<Call, "method" | "query"> & {
  url: string;
  headers: Record<string, string>;
  body?: string;
} {
  return {
    method,
    query,
    url: ADMIN_PREFIX + path,
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
  };
}
