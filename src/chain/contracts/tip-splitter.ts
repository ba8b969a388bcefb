import { xdr } from "@stellar/stellar-sdk/base";
import type { ChainEvent } from "../chain-event.ts";
import { ContractReader, type ContractReaderOptions } from "../contract-reader.ts";
import type { Rpc } from "../rpc.ts";
import { asAddress, asMap } from "../sc-fields.ts";
import { eventsIn } from "../transactions/events.ts";
import { jarIdBytes } from "./jar-id.ts";
import {
  asSplits,
  decodeTipSplitterEvent,
  type Split,
  type TipEvent,
} from "./tip-splitter-events.ts";
import { decodeTransfer, type Transfer } from "./token.ts";

export {
  decodeTipSplitterEvent,
  type JarEvent,
  type Share,
  type Split,
  type TipEvent,
  type TipSplitterEvent,
} from "./tip-splitter-events.ts";

export interface ChainJar {
  owner: string;
  splits: Split[];
  /** The ledger as of which this holds. */
  ledger: number;
}

const JARS = { notFoundCode: 3, entries: ["Jar"] };

export class TipSplitterReader {
  readonly #contract: ContractReader;
  readonly #contractId: string;
  readonly #rpc: Rpc;

  constructor(options: ContractReaderOptions) {
    this.#contract = new ContractReader(options);
    this.#contractId = options.contractId;
    this.#rpc = options.rpc;
  }

  /** Undefined if the contract has no such jar, or if only a digest of its id was kept. */
  async getJar(jarId: string, signal?: AbortSignal): Promise<ChainJar | undefined> {
    const id = jarIdBytes(jarId);
    if (!id) return undefined;
    const found = await this.#contract.find("get_jar", xdr.ScVal.scvString(id), JARS, signal);
    if (!found) return undefined;
    const jar = asMap(found.value, "the jar");
    const owner = asAddress(jar.get("owner"), "owner");
    return { owner, splits: asSplits(jar.get("splits")), ledger: found.ledger };
  }

  async getToken(signal?: AbortSignal): Promise<string> {
    const { value } = await this.#contract.read("get_token", [], signal);
    return asAddress(value, "the token");
  }

  /** In order, so each tip follows the transfers that paid it. Undefined past the node's history. */
  async transfersIn(
    txHash: string,
    signal?: AbortSignal,
  ): Promise<(Transfer | TipEvent)[] | undefined> {
    const events = await eventsIn(this.#rpc, txHash, signal);
    return events?.flatMap((event) => this.#transferOrTip(event) ?? []);
  }

  #transferOrTip(event: ChainEvent): Transfer | TipEvent | undefined {
    try {
      if (event.contractId !== this.#contractId) return decodeTransfer(event);
      const decoded = decodeTipSplitterEvent(event);
      return decoded?.kind === "tip" ? decoded : undefined;
    } catch {
      // Any contract can take part in the transaction, and what it emits must not stop indexing.
      return undefined;
    }
  }
}
