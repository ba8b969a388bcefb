import type { ChainJar, JarEvent, Split, TipEvent } from "../../chain/contracts/tip-splitter.ts";
import {
  assumedUnder,
  ownerBefore,
  ownerIsAssumedAt,
  splitsAreAssumedAt,
  unknownJar,
  UNNAMED_OWNER,
  withReading,
  type Jar,
  type Span,
} from "./jar.ts";

/** Whatever `owner` had under `jarId` is now under `newJarId`. */
export interface Rename {
  jarId: string;
  owner: string;
  newJarId: string;
}

export interface OwnerCorrection extends Span {
  owner: string | null;
}

/** What a page's events reveal about the payments of earlier pages. */
export interface Amendments {
  renames: Rename[];
  /** Their jar turns out to have had another owner than the one that was assumed. */
  owners: OwnerCorrection[];
  /** They were divided by splits which came after them. */
  misdivided: Span[];
}

type Moment = Pick<JarEvent, "id" | "ledger">;

/** Whom a jar passes to, and what that rests on if no event names them. */
interface NextOwner {
  next: string | null;
  readAt?: number;
  assumedUnder?: Span[];
}

/**
 * The mirror, moved through one page in memory. All of the page's jar events are applied before any
 * of its tips is placed, so that a tip profits from what later events reveal about its time.
 */
export class JarTimeline {
  readonly #renames: Rename[] = [];
  readonly #misdivided: Span[] = [];
  readonly #jars: Map<string, Jar>;
  readonly #today: Map<string, ChainJar>;
  /** One for each span, since a later event of the page may correct a correction. */
  readonly #corrections = new Map<string, OwnerCorrection>();
  readonly #changed = new Set<string>();
  readonly #pastSplits = new Map<string, (Omit<Span, "jarId"> & { splits: Split[] | null })[]>();

  constructor(jars: Map<string, Jar>, today: Map<string, ChainJar>, events: JarEvent[]) {
    this.#jars = new Map(jars);
    this.#today = today;
    for (const [id, reading] of today) this.#put(withReading(this.#jar(id), reading));
    for (const event of events) if (event.id > this.#jar(event.jarId).eventId) this.#apply(event);
    for (const [id, reading] of today) {
      if (this.#jar(id).owner !== null) this.#put(withReading(this.#jar(id), reading));
    }
  }

  changedJars(): Jar[] {
    return [...this.#changed].map((id) => this.#jar(id));
  }

  amendments(): Amendments {
    const owners = [...this.#corrections.values()];
    return { renames: collapseRenames(this.#renames), owners, misdivided: this.#misdivided };
  }

  /** Who owned the jar at this tip. Notes an assumption, so that a later event can correct it. */
  ownerAt({ jarId, id, ledger }: TipEvent): string | null {
    const jar = this.#jar(jarId);
    const past = jar.pastOwners.find(({ until }) => id < until);
    if (past) return past.owner;
    if (ownerIsAssumedAt(jar, ledger) && isFirst(id, jar.ownerAssumedFrom)) {
      this.#put({ ...jar, ownerAssumedFrom: id });
    }
    return jar.owner;
  }

  /** The splits in force at this tip, if they are known. Notes an assumption, like `ownerAt`. */
  splitsAt({ jarId, id, ledger }: TipEvent): Split[] | null {
    const jar = this.#jar(jarId);
    if (id < jar.splitsSince) {
      const past = this.#pastSplits.get(jarId)?.find(({ from, until }) => from < id && id < until);
      return past?.splits ?? null;
    }
    if (splitsAreAssumedAt(jar, ledger) && isFirst(id, jar.splitsAssumedFrom)) {
      this.#put({ ...jar, splitsAssumedFrom: id });
    }
    return jar.splits;
  }

  /** Where `owner` has renamed the jar to since that event. */
  currentId({ jarId, id }: Pick<TipEvent, "jarId" | "id">, owner: string | null): string {
    const rename = this.#jar(jarId).pastOwners.find(
      (past) => id < past.until && past.owner === owner && past.renamedTo !== undefined,
    );
    if (owner === null || rename?.renamedTo === undefined) return jarId;
    return this.currentId({ jarId: rename.renamedTo, id: rename.until }, owner);
  }

  #apply(event: JarEvent): void {
    const { jarId } = event;
    const previous = ownerBefore(this.#jar(jarId), event.ledger);
    switch (event.kind) {
      case "jar-created":
        this.#open(jarId, event, { next: event.owner });
        break;
      case "splits-changed":
        this.#changeSplits(jarId, event, event.splits ?? null);
        break;
      case "jar-transferred":
        this.#changeOwner(jarId, event, {
          previous: event.previousOwner ?? previous,
          next: event.newOwner,
        });
        break;
      case "jar-deleted":
        this.#changeOwner(jarId, event, { previous, next: null });
        this.#changeSplits(jarId, event, null);
        break;
      case "jar-renamed":
        this.#rename(jarId, event, event.newJarId);
    }
  }

  #rename(jarId: string, at: Moment, newJarId: string): void {
    const jar = this.#jar(jarId);
    const assumed = ownerIsAssumedAt(jar, at.ledger);
    // What `get_jar` says of the old id is about whichever jar took that id afterwards.
    const reading = assumed ? this.#today.get(newJarId) : undefined;
    const owner = assumed ? (reading?.owner ?? null) : jar.owner;
    const splits = splitsAreAssumedAt(jar, at.ledger) ? null : jar.splits;

    const previous = owner ?? ownerBefore(jar, at.ledger);
    this.#changeOwner(jarId, at, { previous, next: null, renamedTo: newJarId });
    this.#changeSplits(jarId, at, null);
    if (owner !== null) this.#renames.push({ jarId, owner, newJarId });
    if (at.id > this.#jar(newJarId).eventId) {
      const span = { jarId, from: jar.pastOwners.at(-1)?.until ?? "", until: at.id };
      const guess = { readAt: reading?.ledger, assumedUnder: [...assumedUnder(jar), span] };
      this.#open(newJarId, at, { next: owner, ...(assumed && guess) }, splits);
    }
  }

  /** A jar begins under an id that was free. */
  #open(jarId: string, at: Moment, owner: NextOwner, splits: Split[] | null = null): void {
    const jar = this.#jar(jarId);
    const previous = ownerIsAssumedAt(jar, at.ledger) ? null : jar.owner;
    this.#changeOwner(jarId, at, { previous, ...owner });
    this.#changeSplits(jarId, at, splits);
  }

  #changeOwner(
    jarId: string,
    { id: until, ledger }: Moment,
    change: NextOwner & { previous: string | null; renamedTo?: string },
  ): void {
    const { previous: owner, next, readAt = null, renamedTo } = change;
    this.#correctEarlierIds(this.#jar(jarId), ledger, owner);
    const jar = this.#jar(jarId);
    if (ownerIsAssumedAt(jar, ledger) && jar.ownerAssumedFrom !== null) {
      this.#corrections.set(until + jarId, { jarId, from: jar.ownerAssumedFrom, until, owner });
    }
    this.#put({
      ...jar,
      eventId: until,
      owner: next,
      ownerReadAt: readAt,
      ownerAssumedFrom: null,
      pastOwners: [
        ...jar.pastOwners,
        { until, owner, renamedTo, assumedUnder: change.assumedUnder },
      ],
    });
  }

  /** A rename names no owner. Whoever turns out to have had the jar after it had it before, too. */
  #correctEarlierIds(jar: Jar, ledger: number, owner: string | null): void {
    const assumed = jar.owner ?? UNNAMED_OWNER;
    if (!ownerIsAssumedAt(jar, ledger) || owner === null || owner === assumed) return;
    for (const span of assumedUnder(jar)) {
      const earlier = this.#jar(span.jarId);
      const pastOwners = earlier.pastOwners.map((past) =>
        past.until === span.until ? { ...past, owner } : past,
      );
      this.#put({ ...earlier, pastOwners });
      this.#corrections.set(span.until + span.jarId, { ...span, owner });
      this.#renames.push({ jarId: span.jarId, owner, newJarId: jar.id });
    }
  }

  #changeSplits(jarId: string, { id: until, ledger }: Moment, splits: Split[] | null): void {
    const jar = this.#jar(jarId);
    const wrong = splitsAreAssumedAt(jar, ledger);
    if (wrong && jar.splitsAssumedFrom !== null) {
      this.#misdivided.push({ jarId, from: jar.splitsAssumedFrom, until });
    }
    const past = { from: jar.splitsSince, until, splits: wrong ? null : jar.splits };
    this.#pastSplits.set(jarId, [...(this.#pastSplits.get(jarId) ?? []), past]);
    this.#put({
      ...jar,
      eventId: until,
      splits,
      splitsSince: until,
      splitsReadAt: null,
      splitsAssumedFrom: null,
    });
  }

  #jar(id: string): Jar {
    return this.#jars.get(id) ?? unknownJar(id);
  }

  #put(jar: Jar): void {
    this.#jars.set(jar.id, jar);
    this.#changed.add(jar.id);
  }
}

function isFirst(eventId: string, firstSoFar: string | null): boolean {
  return firstSoFar === null || eventId < firstSoFar;
}

/** Renames in chain order, as ones that can be applied at once: a → b, b → c gives a → c, b → c. */
function collapseRenames(renames: Rename[]): Rename[] {
  const ends = new Map<string, Rename>();
  for (const rename of renames.toReversed()) {
    const { newJarId } = ends.get(rename.owner + rename.newJarId) ?? rename;
    ends.set(rename.owner + rename.jarId, { ...rename, newJarId });
  }
  return [...ends.values()];
}
