import pg from "pg";
import { SECOND } from "../clock.ts";
import { messageOf, OperatorError } from "../operator-error.ts";

/** Node's codes for a certificate whose issuer it does not know. */
const UNKNOWN_ISSUER = [
  "DEPTH_ZERO_SELF_SIGNED_CERT",
  "SELF_SIGNED_CERT_IN_CHAIN",
  "UNABLE_TO_GET_ISSUER_CERT",
  "UNABLE_TO_GET_ISSUER_CERT_LOCALLY",
  "UNABLE_TO_VERIFY_LEAF_SIGNATURE",
];

/** Prisma's way to name a schema, which Novatip's URLs have. */
export function schemaIn(url: string): string | undefined {
  return new URL(url).searchParams.get("schema") || undefined;
}

/** Connects once, to find the driver's settings that do what `DATABASE_URL` asks for. */
export async function clientConfig(url: string): Promise<pg.ClientConfig> {
  const { config, current } = await reach(new URL(url)).catch((error: unknown) => {
    const cause = messageOf(error).replace(/(; if the root CA.*|\.)$/, "");
    throw new OperatorError(`Cannot use the database at DATABASE_URL: ${cause}.${cureFor(error)}`);
  });
  const schema = schemaIn(url);
  if (schema === undefined || current === schema) return config;
  return withSchema(config, schema);
}

async function reach(url: URL): Promise<{ config: pg.ClientConfig; current: string }> {
  const isTlsOptional = ["allow", "prefer"].includes(url.searchParams.get("sslmode") ?? "");
  const config: pg.ClientConfig = {
    connectionString: inDriversTerms(url),
    fallback_application_name: "ledgerbell",
    connectionTimeoutMillis: 10 * SECOND,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10 * SECOND,
  };
  try {
    return { config, current: await currentSchema(config) };
  } catch (error) {
    if (!isTlsOptional || !hasNoTls(error)) throw error;
    url.searchParams.set("sslmode", "disable");
    return reach(url);
  }
}

/**
 * `pg` reads most values of `sslmode` as `verify-full`, with a long warning. Here they mean what
 * they do to `psql`, except that `require` still checks the certificate.
 */
export function inDriversTerms(given: URL): string {
  const url = new URL(given);
  const { searchParams: query } = url;
  const mode = query.get("sslmode");
  if (query.get("sslrootcert") === "system") query.delete("sslrootcert");
  if (query.get("uselibpqcompat") === "true") return url.href;
  if (mode === "allow" || mode === "prefer") query.set("sslmode", "no-verify");
  if (mode === "require" || mode === "verify-ca") {
    // A provider's own CA may issue certificates that do not name the host.
    if (query.has("sslrootcert")) query.set("uselibpqcompat", "true");
    else query.set("sslmode", "verify-full");
  }
  return url.href;
}

/** A pooler refuses this option, or drops it, so the server is asked whether it arrived. */
async function withSchema(plain: pg.ClientConfig, schema: string): Promise<pg.ClientConfig> {
  const name = pg.escapeIdentifier(schema);
  const url = new URL(plain.connectionString ?? "");
  const option = `-c search_path=${name.replace(/[\\\s]/g, "\\$&")}`;
  url.searchParams.set("options", `${url.searchParams.get("options") ?? ""} ${option}`.trim());
  const config = { ...plain, connectionString: url.href };

  const current = await currentSchema(config).catch((error: unknown) => {
    if (error instanceof pg.DatabaseError && /startup/.test(error.message)) return undefined;
    throw new OperatorError(`Cannot use the database at DATABASE_URL: ${messageOf(error)}.`);
  });
  if (current === schema) return config;
  throw new OperatorError(
    `DATABASE_URL names the schema ${schema}, but a connection pooler does not pass that on. Run ` +
      `\`alter role current_user set search_path = ${name}\` as this user, and restart the pooler.`,
  );
}

/** Where the server would make a table, even if that schema does not exist yet. */
async function currentSchema(config: pg.ClientConfig): Promise<string> {
  const client = new pg.Client(config).on("error", () => undefined);
  try {
    await client.connect();
    const { rows } = await client.query<{ name: string }>(`
      select coalesce(current_schema(), btrim(current_setting('search_path'), '"')) as name`);
    return rows[0]?.name ?? "";
  } finally {
    await client.end();
  }
}

function hasNoTls(error: unknown): boolean {
  return messageOf(error).includes("does not support SSL");
}

function cureFor(error: unknown): string {
  const { code = "" } = error as NodeJS.ErrnoException;
  if (UNKNOWN_ISSUER.includes(code)) {
    return " Save your provider's CA certificate and add sslrootcert=/path/to/ca.pem to the URL, or set sslmode=no-verify to encrypt without checking who answers.";
  }
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID") {
    return " Use the host that the certificate names, or set sslmode=verify-ca and sslrootcert=/path/to/ca.pem.";
  }
  if (hasNoTls(error)) return " Turn on its TLS, or on a private network set sslmode=disable.";
  if (/no encryption|SSL off/.test(messageOf(error)))
    return " If it needs TLS, add sslmode=require to the URL.";
  return "";
}
