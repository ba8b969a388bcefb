import { unescape } from "node:querystring";
import { refusalOf } from "./address-guard.ts";

export interface Target {
  kind: "allowed";
  origin: string;
  path: string;
  authorization: string | undefined;
}

export interface Refused {
  kind: "refused";
  reason: string;
}

/** All that can be decided about a URL before connecting. */
export function targetOf(text: string, allowPrivateHosts: boolean): Target | Refused {
  if (!URL.canParse(text)) return { kind: "refused", reason: "The URL is not valid." };
  const url = new URL(text);
  if (url.protocol !== "https:" && !(allowPrivateHosts && url.protocol === "http:")) {
    return { kind: "refused", reason: "The URL must use https." };
  }
  const reason = allowPrivateHosts ? undefined : refusalOf(url);
  if (reason) return { kind: "refused", reason };
  return {
    kind: "allowed",
    origin: url.origin,
    path: url.pathname + url.search,
    authorization: basicAuthorization(url),
  };
}

export function basicAuthorization({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  // Unlike decodeURIComponent, unescape accepts a password with a bare percent sign.
  return `Basic ${Buffer.from(`${unescape(username)}:${unescape(password)}`).toString("base64")}`;
}
