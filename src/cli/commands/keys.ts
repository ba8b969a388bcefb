import { rotationShape } from "../../app/admin/key-rotation.ts";
import type { Call } from "../../app/admin/running-server.ts";
import { readSettings } from "../../app/settings.ts";
import type { Environment } from "../../platform/config/settings.ts";
import { keyCheckOf } from "../../platform/database/installation.ts";
import { Vault } from "../../platform/secrets/vault.ts";
import { callAdmin } from "../admin/client.ts";
import { print, table, type Output } from "../terminal/output.ts";

const SOME_ARE_UNREADABLE = 3;

export async function rotate(
  environment: Environment,
  options: Output & { stopped?: boolean },
): Promise<number> {
  const settings = readSettings(environment);
  // Lets a server that still runs with the old key notice, and refuse.
  const keyCheck = settings.ENCRYPTION_KEY && keyCheckOf(new Vault(settings.ENCRYPTION_KEY));
  const body = { keyCheck, alone: options.stopped };
  const call: Call = { method: "POST", path: "/keys/rotate", body };
  const answer = await callAdmin(settings, call, rotationShape);

  const { columns, retiredKeyFile } = answer;
  const damaged = columns.filter(({ unreadable }) => unreadable > 0);
  print(options, answer, [
    ...table([
      ["COLUMN", "VALUES", "RE-ENCRYPTED", "UNREADABLE"],
      ...columns.map((each) => [each.column, each.values, each.resealed, each.unreadable]),
    ]),
    "",
    ...damaged.map(
      ({ column, unreadable, unreadableRows: rows }) =>
        `No key opens ${column} in the rows ${rows.join(", ")}` +
        `${unreadable > rows.length ? " and more" : ""}. They were left as they are.`,
    ),
    retiredKeyFile === null
      ? "This database now needs ENCRYPTION_KEY alone. You can remove ENCRYPTION_KEY_PREVIOUS."
      : `A new key is in use. Only older backups need the former one, which is in ${retiredKeyFile}.`,
  ]);
  return damaged.length > 0 ? SOME_ARE_UNREADABLE : 0;
}
