import { Address, xdr } from "@stellar/stellar-sdk";
import { symbol, vec } from "./sc-values.ts";

/** An entry that a call used. Its key is encoded only for those who ask. */
export interface Access {
  key: () => xdr.LedgerKey;
  written: boolean;
}

export interface Changes {
  footprint: Access[];
  rollBack: () => void;
}

/** Watches every contract's tables during a call, so that the call can be taken back. */
export class Storage {
  readonly #archived = new Set<string>();
  #journal: { accesses: Map<string, Access>; undo: (() => void)[] } | undefined;
  #hidden: string | undefined;

  /** If `work` throws, it has changed nothing. */
  attempt<Result>(work: () => Result): Changes & { result: Result } {
    const accesses = new Map<string, Access>();
    const undo: (() => void)[] = [];
    const rollBack = (): void => undo.toReversed().forEach((step) => step());
    this.#journal = { accesses, undo };
    try {
      return { result: work(), footprint: [...accesses.values()], rollBack };
    } catch (error) {
      rollBack();
      throw error;
    } finally {
      this.#journal = undefined;
    }
  }

  /** Runs `work` as if there were no entry of this name. */
  hiding<Result>(name: string, work: () => Result): Result {
    this.#hidden = name;
    try {
      return work();
    } finally {
      this.#hidden = undefined;
    }
  }

  isHidden(name: string): boolean {
    return name === this.#hidden;
  }

  get isWatching(): boolean {
    return this.#journal !== undefined;
  }

  note(entry: string, key: Access["key"], undo?: () => void): void {
    if (!this.#journal) return;
    const { accesses } = this.#journal;
    if (undo) this.#journal.undo.push(undo);
    if (undo ?? !accesses.has(entry)) accesses.set(entry, { key, written: undo !== undefined });
  }

  /** As if the entry's rent had run out: no signed call can use it until it is restored. */
  archive(key: xdr.LedgerKey): void {
    this.#archived.add(key.toXdr("base64"));
  }

  restore(key: xdr.LedgerKey): void {
    this.#archived.delete(key.toXdr("base64"));
  }

  archivedIn(footprint: Access[]): xdr.LedgerKey[] {
    return footprint
      .map(({ key }) => key())
      .filter((key) => this.#archived.has(key.toXdr("base64")));
  }
}

interface TableOptions<Key> {
  storage: Storage;
  contractId: string;
  name: string;
  /** What follows the name in an entry's key. */
  keyParts?: (key: Key) => xdr.ScVal[];
  durability?: xdr.ContractDataDurability;
}

/** One kind of entry in one contract's storage. Values are replaced, never changed in place. */
export class Table<Key extends string | bigint, Value> {
  readonly #options: TableOptions<Key>;
  readonly #values = new Map<Key, Value>();

  constructor(options: TableOptions<Key>) {
    this.#options = options;
  }

  get(key: Key): Value | undefined {
    const { storage, name } = this.#options;
    this.#note(key);
    return storage.isHidden(name) ? undefined : this.#values.get(key);
  }

  /** Undefined deletes the entry. */
  set(key: Key, value: Value | undefined): void {
    const previous = this.#values.get(key);
    this.#note(key, () => this.#write(key, previous));
    this.#write(key, value);
  }

  ledgerKey(key: Key): xdr.LedgerKey {
    const { contractId, name, keyParts, durability } = this.#options;
    return xdr.LedgerKey.contractData(
      new xdr.LedgerKeyContractData({
        contract: new Address(contractId).toScAddress(),
        key: vec([symbol(name), ...(keyParts?.(key) ?? [])]),
        durability: durability ?? xdr.ContractDataDurability.persistent,
      }),
    );
  }

  #write(key: Key, value: Value | undefined): void {
    if (value === undefined) this.#values.delete(key);
    else this.#values.set(key, value);
  }

  #note(key: Key, undo?: () => void): void {
    const { storage, contractId, name } = this.#options;
    if (!storage.isWatching) return;
    storage.note(`${contractId} ${name} ${key}`, () => this.ledgerKey(key), undo);
  }
}

/** Hands out 1, 2, 3 and so on. A call that is taken back leaves no gap. */
export class Counter {
  readonly #table: Table<"", bigint>;

  constructor(options: TableOptions<"">) {
    this.#table = new Table(options);
  }

  get value(): bigint {
    return this.#table.get("") ?? 0n;
  }

  add(count: bigint): bigint {
    this.#table.set("", this.value + count);
    return this.value;
  }
}
