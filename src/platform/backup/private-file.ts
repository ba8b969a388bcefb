import { randomUUID } from "node:crypto";
import { createWriteStream, existsSync } from "node:fs";
import { open, rename, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { constants, createGzip } from "node:zlib";
import { messageOf, OperatorError } from "../operator-error.ts";

export interface Destination {
  file: string;
  replace: boolean;
  signal?: AbortSignal;
}

export function checkDestination({ file, replace }: Destination): void {
  if (!replace && existsSync(file)) {
    throw new OperatorError(`${file} exists. Choose another name, or pass --force to replace it.`);
  }
}

/** Compresses `content` into a file that only its owner can read, and that appears whole or never. */
export async function writePrivateFile(
  { file, replace, signal }: Destination,
  content: AsyncIterable<Buffer>,
): Promise<void> {
  const draft = `${file}.${randomUUID().slice(0, 8)}.partial`;
  const exclusive = { flag: "wx", mode: 0o600 };
  try {
    await pipeline(
      content,
      createGzip({ level: constants.Z_BEST_SPEED, chunkSize: 2 ** 18 }),
      createWriteStream(draft, { flags: exclusive.flag, mode: exclusive.mode, flush: true }),
      { signal },
    );
    // A rename replaces whatever is there, so the name is taken first.
    if (!replace) await writeFile(file, "", exclusive);
    await rename(draft, file);
    const folder = await open(dirname(file));
    await folder.sync().finally(() => folder.close());
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    throw new OperatorError(`Cannot write ${file}: ${messageOf(error)}`);
  }
}
