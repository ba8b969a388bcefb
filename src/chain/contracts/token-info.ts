import { ContractReader, type ContractReaderOptions } from "../contract-reader.ts";
import { RpcError } from "../rpc-errors.ts";
import { asText } from "../sc-fields.ts";

export interface TokenInfo {
  address: string;
  symbol: string;
  decimals: number;
}

/** An i128 has no more digits than this after its first. */
const MOST_DECIMALS = 38;

/** A token names itself, and the name goes into messages: one short line, or nothing. */
const SYMBOL = /^[^\p{C}\p{Zl}\p{Zp}]{1,32}$/u;

/** Undefined if the contract gives no usable answer. Throws if no node could be asked. */
export async function readTokenInfo(
  options: ContractReaderOptions,
  signal?: AbortSignal,
): Promise<TokenInfo | undefined> {
  const token = new ContractReader(options);
  try {
    const { value: decimals } = await token.read("decimals", [], signal);
    const symbol = asText((await token.read("symbol", [], signal)).value, "symbol");
    if (typeof decimals !== "number" || decimals < 0 || decimals > MOST_DECIMALS) return undefined;
    if (!SYMBOL.test(symbol)) return undefined;
    return { address: options.contractId, symbol: symbol === "native" ? "XLM" : symbol, decimals };
  } catch (error) {
    if (error instanceof RpcError || signal?.aborted) throw error;
    return undefined;
  }
}
