import { Address, Asset, Transaction, xdr } from "@stellar/stellar-sdk/base";
import { z } from "zod";
import { RpcError } from "../chain/rpc-errors.ts";
import type { Rpc } from "../chain/rpc.ts";
import type { Settings } from "../platform/config/settings.ts";
import { ApiError } from "../platform/http/api-error.ts";
import type { Server } from "../platform/http/server.ts";

const LARGEST_BODY_BYTES = 32 * 1024;
const MOST_KEYS = 10;

const id = z.union([z.string().max(64), z.number()]);

const ledgerKey = z
  .string()
  .refine((key) => xdr.LedgerKey.validateXdr(key, "base64"), "must be a LedgerKey, as base64 XDR");

function request<Method extends string, Params extends z.ZodType>(method: Method, params: Params) {
  return z.object({ jsonrpc: z.literal("2.0"), id, method: z.literal(method), params });
}

/** The operator's RPC URL may hold a provider's key, so browsers reach the node through us. */
export function rpcRelay(
  server: Server,
  { rpc, settings }: { rpc: Rpc; settings: Settings },
): void {
  const transaction = z
    .string()
    .refine(
      (envelope) => isOurs(envelope, settings),
      "must be a transaction with one call of the tip-splitter or its token, one restore, or one trustline for the token",
    );
  const schema = {
    summary: "Call Stellar RPC",
    description: "The methods that a wallet needs to call the tip-splitter and its token.",
    tags: ["Web app"],
    body: z.discriminatedUnion("method", [
      request("getHealth", z.object({}).nullish()),
      request("getLedgerEntries", z.object({ keys: z.array(ledgerKey).min(1).max(MOST_KEYS) })),
      request("simulateTransaction", z.object({ transaction })),
      request("sendTransaction", z.object({ transaction })),
      request("getTransaction", z.object({ hash: z.hash("sha256") })),
    ]),
    response: { 200: z.object({ jsonrpc: z.literal("2.0"), id, result: z.unknown() }) },
  };
  const limit = { bucket: "rpc", perMinute: settings.RATE_LIMIT_MAX, code: "RPC_RATE_LIMITED" };

  server.post(
    "/rpc",
    { schema, config: { limit }, bodyLimit: LARGEST_BODY_BYTES },
    async ({ body: { jsonrpc, id, method, params } }) => {
      try {
        return { jsonrpc, id, result: await rpc.call(method, params ?? undefined) };
      } catch (error) {
        if (!(error instanceof RpcError)) throw error;
        throw new ApiError(503, "CHAIN_UNAVAILABLE", error.message);
      }
    },
  );
}

/** Otherwise any app on the network could run on the operator's RPC bill. */
function isOurs(envelope: string, settings: Settings): boolean {
  try {
    const [operation, ...others] = new Transaction(envelope, settings.NETWORK_PASSPHRASE)
      .operations;
    if (others.length > 0) return false;
    if (operation?.type === "changeTrust" && operation.line instanceof Asset) {
      return operation.line.contractId(settings.NETWORK_PASSPHRASE) === settings.USDC_CONTRACT_ID;
    }
    if (operation?.type !== "invokeHostFunction") return operation?.type === "restoreFootprint";
    if (operation.func.type !== "hostFunctionTypeInvokeContract") return false;
    const called = Address.fromScAddress(operation.func.value.contractAddress).toString();
    return called === settings.TIP_SPLITTER_CONTRACT_ID || called === settings.USDC_CONTRACT_ID;
  } catch {
    return false;
  }
}
