import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";

/** Text as it is stored. The brand keeps plain text out of a sealed column, and the reverse. */
export type Sealed = string & { readonly sealed: unique symbol };

const FORMAT = "v1:";
const CIPHER = "aes-256-gcm";
const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts values at rest, as `v1:` and the base64url of IV, tag and ciphertext. */
export class Vault {
  #current: Buffer;
  #keys: Buffer[];

  constructor(key: string, previousKey?: string) {
    this.#current = deriveKey(key);
    this.#keys = previousKey ? [this.#current, deriveKey(previousKey)] : [this.#current];
  }

  seal(text: string): Sealed {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, this.#current, iv);
    const body = Buffer.concat([cipher.update(text, "utf8"), cipher.final()]);
    const bytes = Buffer.concat([iv, cipher.getAuthTag(), body]);
    return (FORMAT + bytes.toString("base64url")) as Sealed;
  }

  /** Undefined when no key opens it. */
  open(sealed: Sealed): string | undefined {
    for (const key of this.#keys) {
      const text = decrypt(sealed, key);
      if (text !== undefined) return text;
    }
    return undefined;
  }

  /** Whether it opens with no previous key. */
  isCurrent(sealed: Sealed): boolean {
    return decrypt(sealed, this.#current) !== undefined;
  }

  /** Seals with `key` from now on, and goes on opening what the keys before it sealed. */
  adopt(key: string): void {
    this.#current = deriveKey(key);
    this.#keys = [this.#current, ...this.#keys];
  }
}

function decrypt(sealed: Sealed, key: Buffer): string | undefined {
  const bytes = Buffer.from(sealed.slice(FORMAT.length), "base64url");
  try {
    const iv = bytes.subarray(0, IV_BYTES);
    const decipher = createDecipheriv(CIPHER, key, iv, { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    const body = bytes.subarray(IV_BYTES + TAG_BYTES);
    return Buffer.concat([decipher.update(body), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}

function deriveKey(key: string): Buffer {
  const material = Buffer.from(key, key.length === 64 ? "hex" : "base64");
  return Buffer.from(hkdfSync("sha256", material, "", "ledgerbell/seal/v1", 32));
}
