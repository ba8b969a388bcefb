import { randomBytes } from "node:crypto";
import { Asset, StrKey, type xdr } from "@stellar/stellar-sdk";
import type { Contract, ContractFunctions } from "./contract.ts";
import type { LocalChain } from "./local-chain.ts";
import * as argument from "./sc-arguments.ts";
import { address, i128, string, u32, u128 } from "./sc-values.ts";
import { Escrow } from "./splitter/escrow.ts";
import { splitterCalls, splitterReads } from "./splitter/functions.ts";
import { type Generation, requireFeature } from "./splitter/generation.ts";
import { Jars } from "./splitter/jars.ts";
import type { Jar, Schedule, Terms } from "./splitter/layouts.ts";
import { checkBatchSize, checkFee } from "./splitter/limits.ts";
import { Schedules } from "./splitter/schedules.ts";
import { type Split, WHOLE_BPS } from "./splitter/shares.ts";
import { type Tip, Tips } from "./splitter/tips.ts";
import { Token } from "./token.ts";

export type { Tip };

const ADMIN = StrKey.encodeEd25519PublicKey(new Uint8Array(32).fill(1));
const USDC = new Asset("USDC", StrKey.encodeEd25519PublicKey(new Uint8Array(32).fill(2)));
const PASSER_BY = StrKey.encodeEd25519PublicKey(new Uint8Array(32).fill(3));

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

export type NewSchedule = Omit<Terms, "message"> & Partial<Pick<Terms, "message">>;

/**
 * Novatip's tip-splitter on the local chain. Each call is one transaction in the open ledger and
 * returns its hash. It shares no code with the product's decoder, so each can catch the other out.
 */
export class TipSplitter implements Contract {
  readonly contractId: string;
  readonly token: string;
  readonly tokenContract: Token;
  readonly generation: Generation;
  /** Receives the fee. */
  readonly admin = ADMIN;
  readonly reads: Contract["reads"];
  readonly calls: ContractFunctions;
  readonly #chain: LocalChain;
  readonly #jars: Jars;
  readonly #tips: Tips;
  readonly #schedules: Schedules;

  constructor(chain: LocalChain, options: TipSplitterOptions = {}) {
    const { generation = "latest", feeBps = 0, asset = USDC.toString() } = options;
    const { contractId = StrKey.encodeContract(randomBytes(32)) } = options;
    if (feeBps > 0) requireFeature(generation, "latest", "fee");
    checkFee(feeBps);
    this.contractId = contractId;
    this.generation = generation;
    this.token = options.token ?? USDC.contractId(chain.passphrase);
    const deployed = chain.contract(this.token);
    this.tokenContract =
      deployed instanceof Token ? deployed : new Token(chain, { contractId: this.token, asset });

    const fee = { bps: feeBps, payee: ADMIN };
    const deployment = { chain, contractId, generation, token: this.tokenContract, fee };
    this.#chain = chain;
    this.#jars = new Jars(deployment);
    const escrow = new Escrow(deployment);
    this.#tips = new Tips(deployment, this.#jars, escrow);
    this.#schedules = new Schedules(deployment, this.#jars, this.#tips);
    const parts = {
      ...deployment,
      jars: this.#jars,
      tips: this.#tips,
      escrow,
      schedules: this.#schedules,
    };
    this.reads = splitterReads(parts);
    this.calls = splitterCalls(parts);
    chain.deploy(this);
  }

  /** Makes a jar exist with no event and no checks, like one older than the node's history. */
  seedJar(jar: NewJar): void {
    this.#jars.put(jar.jarId, withDefaultSplits(jar));
  }

  createJar(jar: NewJar): string {
    return this.#chain.submit(this.#jars.create(jar.jarId, withDefaultSplits(jar)));
  }

  updateSplits(jarId: string, splits: Split[]): string {
    return this.#chain.submit(this.#jars.updateSplits(jarId, splits));
  }

  transferJar(jarId: string, newOwner: string): string {
    requireFeature(this.generation, "B", "transfer_jar_ownership");
    return this.#chain.submit(this.#jars.transfer(jarId, newOwner));
  }

  renameJar(jarId: string, newJarId: string): string {
    requireFeature(this.generation, "v2", "rename_jar");
    return this.#chain.submit(this.#jars.rename(jarId, newJarId));
  }

  deleteJar(jarId: string): string {
    requireFeature(this.generation, "latest", "delete_jar");
    return this.#chain.submit(this.#jars.delete(jarId));
  }

  /** Emits what a tip emits, but needs no funds and changes no wallet's balance. */
  tip({ from, ...tip }: Tip & { from: string }): string {
    return this.#announce("tip", from, [tip]);
  }

  tipMany(from: string, tips: Tip[]): string {
    requireFeature(this.generation, "latest", "tip_many");
    checkBatchSize(tips.length);
    return this.#announce("tip_many", from, tips);
  }

  /** Emits the events and moves no money. The transaction names the call, without its arguments. */
  #announce(name: string, from: string, tips: Tip[]): string {
    const call = { contractId: this.contractId, name, args: [] };
    return this.#chain.submit(this.#tips.announce(from, tips), { call });
  }

  createRecurring(schedule: NewSchedule): { id: bigint; hash: string } {
    const { supporter, jarId, amount, periodLedgers, message = "" } = schedule;
    const terms = [string(jarId), i128(amount), u32(periodLedgers), string(message)];
    const { hash, value } = this.#invoke(
      supporter,
      "create_recurring",
      address(supporter),
      ...terms,
    );
    return { id: argument.u128(value), hash };
  }

  updateRecurring(id: bigint, changes: Partial<Pick<Terms, "amount" | "message">>): string {
    const { supporter, amount, message } = { ...this.schedule(id), ...changes };
    return this.#invoke(supporter, "update_recurring", u128(id), i128(amount), string(message))
      .hash;
  }

  cancelRecurring(id: bigint, by = this.schedule(id).supporter): string {
    const caller = this.generation === "latest" ? [address(by)] : [];
    return this.#invoke(by, "cancel_recurring", ...caller, u128(id)).hash;
  }

  /** Takes real funds: the supporter needs a balance and an allowance. */
  collectRecurring(id: bigint, by = PASSER_BY): string {
    return this.#invoke(by, "collect_recurring", u128(id)).hash;
  }

  schedule(id: bigint): Schedule {
    return this.#schedules.get(id);
  }

  archiveJar(jarId: string): void {
    this.#chain.storage.archive(this.#jars.table.ledgerKey(jarId));
  }

  archiveSchedule(id: bigint): void {
    this.#chain.storage.archive(this.#schedules.table.ledgerKey(id));
  }

  #invoke(source: string, name: string, ...args: xdr.ScVal[]): { hash: string; value: xdr.ScVal } {
    return this.#chain.invoke(source, { contractId: this.contractId, name, args });
  }
}

function withDefaultSplits({ owner, splits = [{ to: owner, bps: WHOLE_BPS }] }: NewJar): Jar {
  return { owner, splits };
}
