import { isDeepStrictEqual } from "node:util";
import type { EmittedEvent } from "../contract.ts";
import { emittedBy, type EventBody, string } from "../sc-values.ts";
import { Table } from "../storage.ts";
import type { Deployment } from "./deployment.ts";
import { refusal } from "./errors.ts";
import { type Generation, isAtLeast } from "./generation.ts";
import * as layouts from "./layouts.ts";
import type { Jar } from "./layouts.ts";
import { checkAddress, checkJarId, checkSplits } from "./limits.ts";
import type { Split } from "./shares.ts";

/** The uid tells a jar from a later one with the same id. */
type StoredJar = Jar & { readonly uid: number };

/** The contract's jars and the rules for changing them. A refused change leaves them as they were. */
export class Jars {
  readonly table: Table<string, StoredJar>;
  readonly #contractId: string;
  readonly #generation: Generation;
  #lastUid = 0;

  constructor({ chain: { storage }, contractId, generation }: Deployment) {
    this.table = new Table({ storage, contractId, name: "Jar", keyParts: (id) => [string(id)] });
    this.#contractId = contractId;
    this.#generation = generation;
  }

  get(jarId: string): StoredJar {
    const jar = this.table.get(jarId);
    if (!jar) throw refusal("JarNotFound");
    return jar;
  }

  put(jarId: string, jar: Jar | StoredJar): void {
    for (const party of [jar.owner, ...jar.splits.map(({ to }) => to)]) checkAddress(party);
    this.table.set(jarId, { uid: ++this.#lastUid, ...structuredClone(jar) });
  }

  create(jarId: string, jar: Jar): EmittedEvent[] {
    checkJarId(this.#generation, jarId);
    if (this.table.get(jarId)) throw refusal("JarExists");
    checkSplits(this.#generation, jar.splits);
    this.put(jarId, jar);
    return this.#announce(layouts.jarCreated(this.#generation, jarId, jar.owner));
  }

  updateSplits(jarId: string, splits: Split[]): EmittedEvent[] {
    const jar = this.get(jarId);
    checkSplits(this.#generation, splits);
    this.put(jarId, { ...jar, splits });
    if (isDeepStrictEqual(jar.splits, splits) && isAtLeast(this.#generation, "v2")) return [];
    return this.#announce(layouts.splitsUpdated(this.#generation, jarId, splits));
  }

  transfer(jarId: string, newOwner: string): EmittedEvent[] {
    const jar = this.get(jarId);
    if (this.#generation === "latest" && newOwner === jar.owner) throw refusal("SameOwner");
    this.put(jarId, { ...jar, owner: newOwner });
    const owners = { previousOwner: jar.owner, newOwner };
    return this.#announce(layouts.jarTransferred(this.#generation, jarId, owners));
  }

  rename(jarId: string, newJarId: string): EmittedEvent[] {
    const jar = this.get(jarId);
    checkJarId(this.#generation, newJarId);
    if (this.table.get(newJarId)) throw refusal("JarIdInUse");
    this.table.set(jarId, undefined);
    this.put(newJarId, jar);
    return this.#announce(layouts.jarRenamed(this.#generation, jarId, newJarId));
  }

  delete(jarId: string): EmittedEvent[] {
    if (!this.table.get(jarId)) throw refusal("JarNotFound");
    this.table.set(jarId, undefined);
    return this.#announce(layouts.jarDeleted(jarId));
  }

  /** Generation A changes its jars without a word. */
  #announce(event: EventBody): EmittedEvent[] {
    return this.#generation === "A" ? [] : [emittedBy(this.#contractId, event)];
  }
}
