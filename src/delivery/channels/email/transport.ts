import type { Outcome } from "../../channel.ts";
import type { Email } from "../../messages/email.ts";

export interface Mail extends Email {
  from: string;
  to: string;
  headers: Record<string, string>;
}

/** A route that mail leaves by. */
export interface Transport {
  /** Mails with the same `key` are one mail, sent again. */
  send(mail: Mail, key: string): Promise<Outcome>;
  close(): Promise<void>;
}

/** Providers quote addresses in their errors, and some mail servers only the part before the @. */
export function withoutAddresses(text: string, to: string): string {
  const [mailbox] = to.toLowerCase().split("@");
  return text.replace(/[^\s<>()[\]",;:]+/g, (word) => {
    const bare = word.toLowerCase().replace(/^['`]|['`]?\.{0,3}$/g, "");
    return word.includes("@") || bare === mailbox ? "[address]" : word;
  });
}
