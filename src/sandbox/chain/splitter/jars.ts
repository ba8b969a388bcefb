import { isDeepStrictEqual } from "node:util";
import { refusal } from "./errors.ts";
import type { Generation } from "./generation.ts";
import { checkAddress, checkJarId, checkSplits } from "./limits.ts";
import type { Split } from "./shares.ts";

export interface Jar {
  readonly owner: string;
  readonly splits: Split[];
}

/** The contract's jars and the rules for changing them. A refused change leaves them as they were. */
export class Jars {
  readonly #generation: Generation;
  readonly #jars = new Map<string, Jar>();

  constructor(generation: Generation) {
    this.#generation = generation;
  }

  get(jarId: string): Jar {
    const jar = this.#jars.get(jarId);
    if (!jar) throw refusal("JarNotFound");
    return jar;
  }

  put(jarId: string, jar: Jar): void {
    for (const party of [jar.owner, ...jar.splits.map(({ to }) => to)]) checkAddress(party);
    this.#jars.set(jarId, structuredClone(jar));
  }

  create(jarId: string, jar: Jar): void {
    checkJarId(this.#generation, jarId);
    if (this.#jars.has(jarId)) throw refusal("JarExists");
    checkSplits(this.#generation, jar.splits);
    this.put(jarId, jar);
  }

  updateSplits(jarId: string, splits: Split[]): { changed: boolean } {
    const jar = this.get(jarId);
    checkSplits(this.#generation, splits);
    this.put(jarId, { ...jar, splits });
    return { changed: !isDeepStrictEqual(jar.splits, splits) };
  }

  transfer(jarId: string, owner: string): { previousOwner: string } {
    const jar = this.get(jarId);
    if (this.#generation === "latest" && owner === jar.owner) throw refusal("SameOwner");
    this.put(jarId, { ...jar, owner });
    return { previousOwner: jar.owner };
  }

  rename(jarId: string, newJarId: string): void {
    const jar = this.get(jarId);
    checkJarId(this.#generation, newJarId);
    if (this.#jars.has(newJarId)) throw refusal("JarIdInUse");
    this.#jars.delete(jarId);
    this.put(newJarId, jar);
  }

  delete(jarId: string): void {
    if (!this.#jars.delete(jarId)) throw refusal("JarNotFound");
  }
}
