import { z } from "zod";
import type { Clock } from "../../platform/clock.ts";
import type { Settings } from "../../platform/config/settings.ts";
import {
  isServedWithCurrentKey,
  tieToCurrentKey,
  type Keyed,
} from "../../platform/database/installation.ts";
import { ApiError } from "../../platform/http/api-error.ts";
import type { Server } from "../../platform/http/server.ts";
import { keyFile, replaceGeneratedKey, retireGeneratedKey } from "../../platform/secrets/keys.ts";
import {
  columnReport,
  resealColumn,
  type ColumnReport,
  type SealedColumns,
} from "../../platform/secrets/reseal.ts";
import type { Sealed } from "../../platform/secrets/vault.ts";

/** A column that is typed `Sealed` and missing here does not compile. */
const sealedColumns: SealedColumns = {
  "endpoints.address": ["id"],
  "endpoints.secret": ["id"],
  "endpoints.previousSecret": ["id"],
  "endpoints.headers": ["id"],
};

const MOST_PASSES = 4;

export const rotationShape = z.object({
  columns: z.array(columnReport),
  retiredKeyFile: z
    .string()
    .nullable()
    .describe("Where a generated key that was replaced is kept."),
});

export interface RotationParts extends Keyed {
  settings: Settings;
  clock: Clock;
}

/** Needs a scope that requires the operator. */
export function keyRoutes(server: Server, parts: RotationParts): void {
  let rotating = false;
  server.post(
    "/keys/rotate",
    {
      schema: {
        summary:
          "Re-encrypt every stored secret under the current key; a generated key is replaced",
        tags: ["Operator"],
        body: z.strictObject({
          keyCheck: z.string().optional().describe("A text sealed with the key that you expect."),
          alone: z.boolean().optional().describe("No other process is using the database."),
        }),
        response: { 200: rotationShape },
      },
    },
    async ({ body: { keyCheck, alone = false } }) => {
      if (keyCheck !== undefined && !parts.vault.isCurrent(keyCheck as Sealed)) throw notInUse();
      if (rotating) throw new ApiError(409, "ROTATION_IN_PROGRESS", "A rotation is under way.");
      rotating = true;
      try {
        return await rotate(parts, alone || parts.settings.DATABASE_URL === undefined);
      } finally {
        rotating = false;
      }
    },
  );
}

async function rotate(
  parts: RotationParts,
  alone: boolean,
): Promise<z.infer<typeof rotationShape>> {
  const { settings, vault, clock } = parts;
  const generated = (settings.ENCRYPTION_KEY ?? settings.ENCRYPTION_KEY_PREVIOUS) === undefined;
  if (!alone && generated) {
    throw new ApiError(
      409,
      "KEY_IS_SHARED",
      "Running processes would not learn of a new generated key. Stop them and pass --stopped; or " +
        "restart them with a new ENCRYPTION_KEY, and with the contents of " +
        `${keyFile(settings, "ENCRYPTION_KEY")} as ENCRYPTION_KEY_PREVIOUS.`,
    );
  }
  if (!alone && !(await isServedWithCurrentKey(parts))) throw notInUse();

  if (generated) vault.adopt(await replaceGeneratedKey(settings));
  const columns: ColumnReport[] = [];
  for (const [column, key] of Object.entries(sealedColumns)) {
    columns.push(await resealUntilClean(parts, column, key));
  }
  await tieToCurrentKey(parts);
  return {
    columns,
    retiredKeyFile: generated ? await retireGeneratedKey(settings, clock()) : null,
  };
}

/** Only a pass that finds nothing to do shows that the previous key is no longer needed. */
async function resealUntilClean(
  parts: Keyed,
  column: string,
  key: string[],
): Promise<ColumnReport> {
  let resealed = 0;
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const report = await resealColumn(parts, column, key);
    if (report.resealed === 0) return { ...report, resealed };
    resealed += report.resealed;
  }
  throw notInUse();
}

function notInUse(): ApiError {
  return new ApiError(
    409,
    "KEY_NOT_IN_USE",
    "The service is not running with this ENCRYPTION_KEY. Restart every process with it, and with " +
      "the former key as ENCRYPTION_KEY_PREVIOUS, then rotate. If none is running, pass --stopped.",
  );
}
