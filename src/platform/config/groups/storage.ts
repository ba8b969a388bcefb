import { z } from "zod";
import { integer, key, text } from "../values.ts";

export const DEFAULT_POOL_SIZE = 10;

export const storage = {
  DATABASE_URL: z
    .url({ protocol: /^postgres(ql)?$/, error: "must be a postgres:// URL" })
    .optional()
    .describe(
      "PostgreSQL 15 or newer; takes `sslmode`, `sslrootcert` and `schema`. Without it, the database is embedded, in `DATA_DIR`.",
    ),
  DATABASE_POOL_SIZE: integer(3, 1000)
    .prefault(String(DEFAULT_POOL_SIZE))
    .describe(
      "The most connections that a process opens to `DATABASE_URL`, beside one to listen. Requests may use half.",
    ),
  DATA_DIR: text.prefault("./data").describe("Holds the embedded database and generated secrets."),
  ENCRYPTION_KEY: key
    .optional()
    .describe("Encrypts secrets and destinations: 32 bytes in hex or base64. Generated if unset."),
  ENCRYPTION_KEY_PREVIOUS: key
    .optional()
    .describe("The former key, while stored values still need it."),
};
