/** An imported tip is known by its public id. Only one that was indexed here first has a row. */
export type ImportedKind = "creator" | "webhook" | "notification" | "tip";

declare module "../../platform/database/database.ts" {
  interface Tables {
    /**
     * Which version of each of Novatip's rows was copied, and what it became. It outlives the copy,
     * so that another run does not bring back what somebody has since changed or deleted here.
     */
    importedRows: { kind: ImportedKind; id: string; version: string; localId: string };
  }
}

export const importSchema = `
  create table imported_rows (
    kind text collate "C" not null,
    id text collate "C" not null,
    version text not null,
    local_id text collate "C" not null,
    primary key (kind, id)
  )`;
