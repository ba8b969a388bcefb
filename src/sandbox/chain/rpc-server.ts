import { STATUS_CODES } from "node:http";
import cors from "@fastify/cors";
import Fastify, { type FastifyReply } from "fastify";
import { z } from "zod";
import { localOnly } from "../local-only.ts";
import { type CallFault, Faults, isSimulationFault, type SimulationFault } from "./faults.ts";
import type { LocalChain } from "./local-chain.ts";
import { INTERNAL_ISSUE, INVALID_REQUEST, METHOD_NOT_FOUND, RpcError } from "./rpc-error.ts";
import { type RpcMethod, rpcMethods } from "./rpc-methods.ts";

export interface RpcServer {
  url: string;
  faults: Faults;
  /** Calls received so far by method, failed ones included. */
  calls: Record<string, number>;
  /** Cuts off requests in flight, so that a hung one cannot hold it up. */
  close: () => Promise<void>;
}

const rpcCall = z.object({
  jsonrpc: z.literal("2.0"),
  id: z.union([z.string(), z.number()]).nullable().default(null),
  method: z.string(),
  params: z.unknown().optional(),
});

type CallId = z.infer<typeof rpcCall>["id"];

/** Serves the chain as one Stellar RPC node on loopback. Each server has faults of its own. */
export async function serveRpc(
  chain: LocalChain,
  { port = 0 }: { port?: number } = {},
): Promise<RpcServer> {
  const faults = new Faults(chain);
  const methods = rpcMethods(chain, faults);
  const calls = Object.fromEntries([...methods.keys()].map((name) => [name, 0]));
  const app = Fastify({ bodyLimit: 512 * 1024, forceCloseConnections: true });
  app.addHook("onRequest", localOnly);
  // A local page on another port calls this node from the browser, as it would call a public one.
  await app.register(cors, { origin: true });

  // Providers put an API key in the path, so any path is the endpoint.
  app.post("/*", (request, reply) => {
    const call = rpcCall.safeParse(request.body);
    if (!call.success) return reply.send(failure(null, INVALID_REQUEST, "invalid request"));
    const { id, method: name, params } = call.data;
    const method = methods.get(name);
    if (!method) return reply.send(failure(id, METHOD_NOT_FOUND, "method not found"));

    calls[name] = (calls[name] ?? 0) + 1;
    const fault = faults.take(name);
    if (!fault || isSimulationFault(fault)) return reply.send(answer(id, method, params, fault));
    if (fault === "lostAnswer") answer(id, method, params);
    return misbehave(reply, id, fault);
  });

  const url = await app.listen({ host: "127.0.0.1", port });
  return { url, faults, calls, close: () => app.close() };
}

function answer(id: CallId, method: RpcMethod, params: unknown, fault?: SimulationFault): object {
  try {
    return { jsonrpc: "2.0", id, result: method(params, fault) };
  } catch (error) {
    if (error instanceof RpcError) return failure(id, error.code, error.message);
    const message = "request failed to process due to internal issue";
    return failure(id, INTERNAL_ISSUE, message, String(error));
  }
}

function failure(id: CallId, code: number, message: string, data?: string): object {
  return { jsonrpc: "2.0", id, error: { code, message, data } };
}

function misbehave(reply: FastifyReply, id: CallId, fault: CallFault): FastifyReply {
  if (fault === "hang") return reply.hijack();
  if (fault === "reset" || fault === "lostAnswer") {
    reply.request.socket.resetAndDestroy();
    return reply.hijack();
  }
  if ("rpcError" in fault) {
    return reply.send(failure(id, fault.rpcError.code, fault.rpcError.message));
  }
  if (fault.retryAfter !== undefined) reply.header("retry-after", fault.retryAfter);
  return reply.code(fault.httpStatus).send(STATUS_CODES[fault.httpStatus]);
}
