import type { Tables } from "../database/database.ts";
import type { Sealed } from "./vault.ts";

/** `table.column`, for every column that any part has typed as `Sealed`. */
export type SealedColumn = {
  [Table in keyof Tables]: {
    [Column in keyof Tables[Table] & string]: [Extract<Tables[Table][Column], Sealed>] extends [
      never,
    ]
      ? never
      : `${Table}.${Column}`;
  }[keyof Tables[Table] & string];
}[Exclude<keyof Tables, "installation">];

/** Each sealed column, with the columns of a unique key of its table. */
export type SealedColumns = Record<SealedColumn, string[]>;
