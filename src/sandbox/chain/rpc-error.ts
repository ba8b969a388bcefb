import type { z } from "zod";

export const INVALID_REQUEST = -32600;
export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
export const INTERNAL_ISSUE = -32003;

export class RpcError extends Error {
  override readonly name = "RpcError";
  readonly code: number;

  constructor(code: number, message: string) {
    super(message);
    this.code = code;
  }
}

export function parseParams<Params>(schema: z.ZodType<Params>, params: unknown): Params {
  const parsed = schema.safeParse(params ?? {});
  if (parsed.success) return parsed.data;
  const causes = parsed.error.issues.map(
    ({ path, message }) => `${["params", ...path].join(".")}: ${message}`,
  );
  throw new RpcError(INVALID_PARAMS, `invalid parameters: ${causes.join("; ")}`);
}
