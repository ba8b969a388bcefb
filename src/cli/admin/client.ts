import { randomUUID } from "node:crypto";
import type { z } from "zod";
import { Operator } from "../../accounts/operator.ts";
import { mountAdmin } from "../../app/admin/routes.ts";
import {
  asRequest,
  overHttp,
  runningServer,
  type Answer,
  type Call,
} from "../../app/admin/running-server.ts";
import { openStorage, requireDatabase } from "../../app/storage.ts";
import { systemClock } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import { errorSchema } from "../../platform/http/error-reply.ts";
import { createServer } from "../../platform/http/server.ts";
import { createLog } from "../../platform/log.ts";
import { OperatorError } from "../../platform/operator-error.ts";

/** What the API answered instead of success. */
export class Refusal extends OperatorError {
  readonly code: string;

  constructor({ code, message }: { code: string; message: string }) {
    super(message);
    this.code = code;
  }
}

/**
 * Calls the operator's API: on the server that has locked the embedded database, or else in this
 * process. `ADMIN_TOKEN` is sent in neither case.
 */
export async function callAdmin<Shape extends z.ZodType>(
  settings: Settings,
  call: Call,
  shape: Shape,
): Promise<z.output<Shape>> {
  const server = await runningServer(settings);
  const { statusCode, json } = await (server ? overHttp(server, call) : inProcess(settings, call));
  if (statusCode !== 200) throw new Refusal(errorSchema.parse(json).error);
  return shape.parse(json);
}

async function inProcess(settings: Settings, call: Call): Promise<Answer> {
  requireDatabase(settings);
  const options = {
    settings: { ...settings, REDIS_URL: undefined },
    clock: systemClock,
    log: createLog({ LOG_LEVEL: "error" }),
  };
  const storage = await openStorage(settings);
  try {
    const token = randomUUID();
    const server = await createServer(options);
    mountAdmin(server, { ...options, ...storage }, new Operator(token));
    const answer = await server.inject(asRequest(call, token)).finally(() => server.close());
    return { statusCode: answer.statusCode, json: answer.json() };
  } finally {
    await storage.close();
  }
}
