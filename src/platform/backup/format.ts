import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { z } from "zod";
import { messageOf, OperatorError } from "../operator-error.ts";
import type { Sealed, Vault } from "../secrets/vault.ts";

// docs/backup.md describes this format. A change to it takes a new version.
export const FORMAT = { format: "ledgerbell-backup", version: 1 } as const;

const label = z.object({ format: z.literal(FORMAT.format), version: z.int() });

const headerShape = label.extend({
  release: z.string(),
  createdAt: z.iso.datetime(),
  networkPassphrase: z.string(),
  /** A text sealed with each key that the data needs. */
  keyChecks: z.array(z.string()),
  migrations: z.array(z.string()),
  /** The columns of each table, in the order of a row's values. */
  tables: z.record(z.string(), z.array(z.string())),
  sequences: z.record(z.string(), z.string()),
});

const batchShape = z.object({ table: z.string(), rows: z.array(z.string()) });
const lineShape = z.union([batchShape, z.object({ sha256: z.string() })]);

export type Header = z.infer<typeof headerShape>;
export type Batch = z.infer<typeof batchShape>;

/** Far above any batch that we write. It keeps a file of another kind out of memory. */
const LONGEST_LINE_BYTES = 256 * 2 ** 20;
const NEWLINE = 10;

/** The lines of a backup, before compression. */
export async function* encode(
  header: Header,
  batches: AsyncIterable<Batch>,
): AsyncGenerator<Buffer> {
  const hash = createHash("sha256");
  const line = (content: object): Buffer => {
    const bytes = Buffer.from(`${JSON.stringify(content)}\n`);
    hash.update(bytes);
    return bytes;
  };
  yield line(header);
  for await (const batch of batches) yield line(batch);
  yield line({ sha256: hash.copy().digest("hex") });
}

/** Yields the header and then the batches. Only a run to the end shows that the file is whole. */
export async function* decode(file: string): AsyncGenerator<Header | Batch> {
  const hash = createHash("sha256");
  let part: "header" | "rows" | "end" = "header";
  try {
    for await (const bytes of linesOf(file)) {
      if (part === "end") throw new Error("it goes on after its checksum");
      const json: unknown = JSON.parse(bytes.toString());
      const content: Header | z.infer<typeof lineShape> =
        part === "header" ? parseHeader(json) : lineShape.parse(json);
      part = "sha256" in content ? "end" : "rows";
      if (!("sha256" in content)) yield content;
      else if (content.sha256 !== hash.copy().digest("hex")) throw new Error("wrong checksum");
      hash.update(bytes);
    }
    if (part !== "end") throw new Error("it ends before its checksum");
  } catch (error) {
    throw refusal(file, error);
  }
}

/** Reads the whole file, and returns its header if nothing is wrong with it. */
export async function verify(file: string): Promise<Header> {
  let header: Header | undefined;
  for await (const content of decode(file)) if ("format" in content) header = content;
  return headerShape.parse(header);
}

function parseHeader(json: unknown): Header {
  const { version } = label.parse(json);
  if (version <= FORMAT.version) return headerShape.parse(json);
  throw new OperatorError(
    `This backup was written by a newer release (it has format ${version}). ` +
      "Upgrade Ledgerbell to use it. Nothing was changed.",
  );
}

/** Each with its newline. `readline` would read on ahead of a slow consumer. */
async function* linesOf(file: string): AsyncGenerator<Buffer> {
  // The stream that is read below fails with the same error.
  const chunks = pipeline(createReadStream(file), createGunzip({ chunkSize: 2 ** 18 }), () => null);
  let pieces: Buffer[] = [];
  let length = 0;
  for await (let chunk of chunks as AsyncIterable<Buffer>) {
    for (let end; (end = chunk.indexOf(NEWLINE) + 1) > 0; chunk = chunk.subarray(end)) {
      yield Buffer.concat([...pieces, chunk.subarray(0, end)]);
      [pieces, length] = [[], 0];
    }
    pieces.push(chunk);
    length += chunk.length;
    if (length > LONGEST_LINE_BYTES) throw new Error("a line is too long");
  }
  if (length > 0) throw new Error("its last line is incomplete");
}

function refusal(file: string, error: unknown): OperatorError {
  if (error instanceof OperatorError) return error;
  if ((error as NodeJS.ErrnoException).syscall) {
    return new OperatorError(`Cannot read ${file}: ${messageOf(error)}`);
  }
  // A parser's message may quote the data.
  const isMalformed = error instanceof SyntaxError || error instanceof z.ZodError;
  const cause = isMalformed ? "a line is malformed" : messageOf(error);
  return new OperatorError(
    `${file} is damaged, cut short or not a Ledgerbell backup (${cause}). Nothing was changed.`,
  );
}

export function opensBackup(vault: Vault | undefined, { keyChecks }: Header): boolean {
  return keyChecks.every((check) => vault?.open(check as Sealed) !== undefined);
}

export function keysNeeded({
  keyChecks,
}: Header): ("ENCRYPTION_KEY" | "ENCRYPTION_KEY_PREVIOUS")[] {
  return keyChecks.length > 1 ? ["ENCRYPTION_KEY", "ENCRYPTION_KEY_PREVIOUS"] : ["ENCRYPTION_KEY"];
}
