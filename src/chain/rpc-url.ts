import { unescape } from "node:querystring";

const LONGEST_QUOTE = 200;

/** Shorter parts, such as `v1`, are no keys, and hiding them would garble the text. */
const SHORTEST_SECRET = 4;

/** A node's URL. Providers put keys in its host, path, query or user info, so none may be shown. */
export class RpcUrl {
  readonly #url: URL;
  readonly #credentials: string | undefined;
  readonly #secrets: RegExp;

  constructor(text: string) {
    // The URL constructor's own error would carry the text.
    if (!URL.canParse(text)) throw new Error("An RPC URL is not a valid URL.");
    this.#url = new URL(text);
    const { username, password, href } = this.#url;
    if (username || password) {
      this.#credentials = Buffer.from(unescape(`${username}:${password}`)).toString("base64");
    }
    const words = `${href} ${unescape(href)} ${this.#credentials ?? ""}`
      .split(/[^\p{L}\p{N}]+/u)
      .filter((word) => word.length >= SHORTEST_SECRET)
      .sort((a, b) => b.length - a.length);
    this.#secrets = new RegExp(["://", ...words].join("|"), "iu");
  }

  get target(): { origin: string; path: string; headers: Record<string, string> } {
    const { origin, pathname, search } = this.#url;
    const headers = {
      "content-type": "application/json",
      ...(this.#credentials && { authorization: `Basic ${this.#credentials}` }),
    };
    return { origin, path: pathname + search, headers };
  }

  /** The node's own words on one line, less any that echo a part of its URL. */
  quote(text: string): string {
    const words = text.split(/[\s\p{Cc}]+/u, LONGEST_QUOTE);
    const safe = words.map((word) => (this.#secrets.test(word) ? "[hidden]" : word));
    return JSON.stringify(safe.join(" ").slice(0, LONGEST_QUOTE));
  }
}
