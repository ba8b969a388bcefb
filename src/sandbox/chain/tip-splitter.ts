import { randomBytes } from "node:crypto";
import { Asset, StrKey, type xdr } from "@stellar/stellar-sdk";
import type { Contract, EmittedEvent } from "./contract.ts";
import type { LocalChain } from "./local-chain.ts";
import { address, emittedBy, type EventBody } from "./sc-values.ts";
import { type Generation, isAtLeast, requireFeature } from "./splitter/generation.ts";
import { type Jar, Jars } from "./splitter/jars.ts";
import * as layouts from "./splitter/layouts.ts";
import { checkAmount, checkBatchSize, checkFee, checkMessage } from "./splitter/limits.ts";
import { divide, type Split, WHOLE_BPS } from "./splitter/shares.ts";
import { transferEvent } from "./token-events.ts";

const ADMIN = StrKey.encodeEd25519PublicKey(new Uint8Array(32).fill(1));
const USDC = new Asset("USDC", StrKey.encodeEd25519PublicKey(new Uint8Array(32).fill(2)));

export interface TipSplitterOptions {
  contractId?: string;
  token?: string;
  /** The `CODE:ISSUER` that `transfer` events name. */
  asset?: string;
  generation?: Generation;
  feeBps?: number;
}

export interface NewJar {
  jarId: string;
  owner: string;
  /** By default the owner gets everything. */
  splits?: Split[];
}

export interface Tip {
  jarId: string;
  amount: bigint;
  message?: string | Uint8Array;
  token?: string;
  /** Recipients who cannot receive the token, so that their shares go to escrow. */
  held?: string[];
}

/**
 * Novatip's tip-splitter on the local chain. Each call is one transaction in the open ledger and
 * returns its hash. It shares no code with the product's decoder, so each can catch the other out.
 */
export class TipSplitter implements Contract {
  readonly contractId: string;
  readonly token: string;
  readonly generation: Generation;
  /** Receives the fee. */
  readonly admin = ADMIN;
  readonly #chain: LocalChain;
  readonly #asset: string;
  readonly #feeBps: number;
  readonly #jars: Jars;
  #tipCount = 0n;

  readonly reads = {
    get_token: (): xdr.ScVal => address(this.token),
    get_jar: (jarId: xdr.ScVal): xdr.ScVal => {
      if (jarId.type !== "scvString") throw new TypeError("jar_id must be a String");
      return layouts.jarView(this.generation, this.#jars.get(jarId.str.toString()));
    },
  };

  constructor(chain: LocalChain, options: TipSplitterOptions = {}) {
    this.contractId = options.contractId ?? StrKey.encodeContract(randomBytes(32));
    this.token = options.token ?? USDC.contractId(chain.passphrase);
    this.generation = options.generation ?? "latest";
    this.#chain = chain;
    this.#asset = options.asset ?? USDC.toString();
    this.#feeBps = options.feeBps ?? 0;
    this.#jars = new Jars(this.generation);
    if (this.#feeBps > 0) requireFeature(this.generation, "latest", "fee");
    checkFee(this.#feeBps);
    chain.deploy(this);
  }

  /** Makes a jar exist with no event and no checks, like one older than the node's history. */
  seedJar(jar: NewJar): void {
    this.#jars.put(jar.jarId, withDefaultSplits(jar));
  }

  createJar(jar: NewJar): string {
    this.#jars.create(jar.jarId, withDefaultSplits(jar));
    return this.#announce(layouts.jarCreated(this.generation, jar.jarId, jar.owner));
  }

  updateSplits(jarId: string, splits: Split[]): string {
    const { changed } = this.#jars.updateSplits(jarId, splits);
    if (!changed && isAtLeast(this.generation, "v2")) return this.#chain.submit([]);
    return this.#announce(layouts.splitsUpdated(this.generation, jarId, splits));
  }

  transferJar(jarId: string, newOwner: string): string {
    requireFeature(this.generation, "B", "transfer_jar_ownership");
    const owners = { ...this.#jars.transfer(jarId, newOwner), newOwner };
    return this.#announce(layouts.jarTransferred(this.generation, jarId, owners));
  }

  renameJar(jarId: string, newJarId: string): string {
    requireFeature(this.generation, "v2", "rename_jar");
    this.#jars.rename(jarId, newJarId);
    return this.#announce(layouts.jarRenamed(this.generation, jarId, newJarId));
  }

  deleteJar(jarId: string): string {
    requireFeature(this.generation, "latest", "delete_jar");
    this.#jars.delete(jarId);
    return this.#announce(layouts.jarDeleted(jarId));
  }

  tip({ from, ...tip }: Tip & { from: string }): string {
    return this.#payAll(from, [tip]);
  }

  tipMany(from: string, tips: Tip[]): string {
    requireFeature(this.generation, "latest", "tip_many");
    checkBatchSize(tips.length);
    return this.#payAll(from, tips);
  }

  /** Nothing changes until every tip has passed, so a refusal leaves no gap in `seq`. */
  #payAll(from: string, tips: Tip[]): string {
    const events = tips.flatMap((tip, index) =>
      this.#eventsOf(this.#settle(from, tip, this.#tipCount + BigInt(index + 1))),
    );
    this.#tipCount += BigInt(tips.length);
    return this.#chain.submit(events);
  }

  #settle(from: string, tip: Tip, seq: bigint): layouts.PaidTip {
    const { jarId, amount, message = "", token = this.token, held = [] } = tip;
    if (token !== this.token) requireFeature(this.generation, "v2", "tip_in_token");
    checkAmount(this.generation, amount);
    checkMessage(this.generation, message);
    const division = divide(this.generation, {
      from,
      amount,
      splits: this.#jars.get(jarId).splits,
      fee: { bps: this.#feeBps, payee: this.admin },
      cannotReceive: held,
    });
    return { jarId, from, token, amount, message, seq, ...division };
  }

  #eventsOf(tip: layouts.PaidTip): EmittedEvent[] {
    const transfers = [{ to: this.admin, moved: tip.fee, held: false }, ...tip.shares]
      .filter(({ moved }) => moved > 0n)
      .map(({ to, moved, held }) =>
        transferEvent(tip.from, held ? this.contractId : to, this.#asset, moved),
      );
    return [
      ...transfers.map((transfer) => emittedBy(tip.token, transfer)),
      emittedBy(this.contractId, layouts.tipPaid(this.generation, tip)),
    ];
  }

  /** Generation A changes its jars without a word. */
  #announce(event: EventBody): string {
    return this.#chain.submit(this.generation === "A" ? [] : [emittedBy(this.contractId, event)]);
  }
}

function withDefaultSplits({ owner, splits = [{ to: owner, bps: WHOLE_BPS }] }: NewJar): Jar {
  return { owner, splits };
}
