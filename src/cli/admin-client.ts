import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { request } from "undici";
import type { z } from "zod";
import { Operator } from "../accounts/operator.ts";
import { requeuesShape } from "../delivery/admin/shapes.ts";
import { SECOND, systemClock } from "../platform/clock.ts";
import type { Settings } from "../platform/config/settings.ts";
import { errorSchema } from "../platform/http/error-reply.ts";
import { createServer } from "../platform/http/server.ts";
import { createLog } from "../platform/log.ts";
import { OperatorError } from "../platform/operator-error.ts";
import { loadPreviousKey } from "../platform/secrets/generated-key.ts";
import { ADMIN_PREFIX, mountAdmin } from "./admin-routes.ts";
import { advertisedServer, type RunningServer } from "./running-server.ts";
import { openStorage } from "./storage.ts";

export interface Call {
  method: "GET" | "POST";
  path: string;
  query?: Record<string, string>;
  body?: object;
}

/** What the API answered instead of success. */
export class Refusal extends OperatorError {
  readonly code: string;

  constructor({ code, message }: { code: string; message: string }) {
    super(message);
    this.code = code;
  }
}

interface Answer {
  statusCode: number;
  json: unknown;
}

const PROBE_TIMEOUT = 10 * SECOND;

/**
 * Calls the operator's API: on the server that has locked the embedded database, or else in this
 * process. `ADMIN_TOKEN` is sent in neither case.
 */
export async function callAdmin<Shape extends z.ZodType>(
  settings: Settings,
  call: Call,
  shape: Shape,
): Promise<z.output<Shape>> {
  const server = settings.DATABASE_URL === undefined ? advertisedServer(settings) : undefined;
  const { statusCode, json } =
    server && (await isAlive(server))
      ? await overHttp(server, call)
      : await inProcess(settings, call);
  if (statusCode !== 200) throw new Refusal(errorSchema.parse(json).error);
  return shape.parse(json);
}

/** After a crash, the advertised port may be closed, or be somebody else's. */
function isAlive(server: RunningServer): Promise<boolean> {
  const probe: Call = { method: "GET", path: "/requeues", query: { limit: "1" } };
  return overHttp(server, probe, AbortSignal.timeout(PROBE_TIMEOUT)).then(
    ({ json }) => requeuesShape.safeParse(json).success,
    () => false,
  );
}

async function overHttp(server: RunningServer, call: Call, signal?: AbortSignal): Promise<Answer> {
  const { url, ...options } = asRequest(call, server.token);
  const answer = await request(server.origin + url, { ...options, signal, headersTimeout: 0 });
  return { statusCode: answer.statusCode, json: await answer.body.json() };
}

async function inProcess(settings: Settings, call: Call): Promise<Answer> {
  const folder = resolve(settings.DATA_DIR, "postgres");
  // Opening would make an empty database, and report that all is well in it.
  if (settings.DATABASE_URL === undefined && !existsSync(folder)) {
    throw new OperatorError(`There is no database in ${folder}. Set DATA_DIR or DATABASE_URL.`);
  }
  const surroundings = {
    settings: { ...settings, REDIS_URL: undefined },
    clock: systemClock,
    log: createLog({ LOG_LEVEL: "error" }),
  };
  const previousKey = await loadPreviousKey(settings);
  const storage = await openStorage({ ...settings, ENCRYPTION_KEY_PREVIOUS: previousKey });
  try {
    const token = randomUUID();
    const server = await createServer(surroundings);
    mountAdmin(server, { ...surroundings, ...storage }, new Operator(token));
    const answer = await server.inject(asRequest(call, token)).finally(() => server.close());
    return { statusCode: answer.statusCode, json: answer.json() };
  } finally {
    await storage.close();
  }
}

function asRequest(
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
