import { createDecipheriv } from "node:crypto";
import type { Settings } from "../../platform/config/settings.ts";
import { OperatorError } from "../../platform/operator-error.ts";
import type { Source } from "./source.ts";

type Keys = Pick<Settings, "ENCRYPTION_KEY" | "ENCRYPTION_KEY_PREVIOUS">;

const PREFIX = "novatip:v1:";

/** Undefined if no configured key opens it. Early versions of Novatip stored plain text. */
export function openSecret(stored: string, keys: Keys): string | undefined {
  if (!stored.startsWith(PREFIX)) return stored;
  return [keys.ENCRYPTION_KEY, keys.ENCRYPTION_KEY_PREVIOUS]
    .map((key) => (key === undefined ? undefined : decrypt(stored, key)))
    .find((secret) => secret !== undefined);
}

/** One unreadable secret is that row's fault. If none opens, the key is wrong. */
export async function checkKey(source: Source, keys: Keys): Promise<void> {
  const sample = await source.query<{ secret: string }>(
    `select secret from "Webhook" where starts_with(secret, $1) order by "updatedAt" desc limit 1000`,
    [PREFIX],
  );
  if (sample.length === 0 || sample.some(({ secret }) => openSecret(secret, keys))) return;
  throw new OperatorError(
    "No configured key opens Novatip's webhook secrets. Set its WEBHOOK_ENCRYPTION_KEY as " +
      "ENCRYPTION_KEY, or as ENCRYPTION_KEY_PREVIOUS for this command. Nothing was changed.",
  );
}

function decrypt(stored: string, key: string): string | undefined {
  const [iv = "", tag = "", body = ""] = stored.slice(PREFIX.length).split(":");
  const bytes = Buffer.from(key, key.length === 64 ? "hex" : "base64");
  try {
    const options = { authTagLength: 16 };
    const decipher = createDecipheriv("aes-256-gcm", bytes, Buffer.from(iv, "base64url"), options);
    decipher.setAuthTag(Buffer.from(tag, "base64url"));
    return Buffer.concat([decipher.update(body, "base64url"), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}
