import { z } from "zod";
import { ApiError } from "../../../platform/http/api-error.ts";
import { storableText } from "../../../platform/http/fields.ts";
import { targetOf } from "./target.ts";

const LONGEST_URL = 2048;
const MOST_HEADERS = 20;
/** Many servers refuse a request whose headers pass 8 KiB in all, and ours need room too. */
const MOST_HEADER_BYTES = 6 * 1024;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t -~]+$/;
/** Those that describe the connection or the body. */
const TRANSPORT_HEADER =
  /^(host|connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect|(content|proxy)-.*)$/;
/** Those by which receivers tell that a request is ours, and which event it is. */
const SIGNING_HEADER = /^(webhook-(id|timestamp|signature)|jorvi-signature|x-(novatip|iln)-.*)$/;

/** Checks the form of a URL. `assertPublic` checks where it points. */
export function webhookUrl(allowPrivateHosts: boolean): z.ZodType<string, string> {
  const schemes = allowPrivateHosts ? ["https:", "http:"] : ["https:"];
  return storableText
    .trim()
    .max(LONGEST_URL)
    .refine(
      (url) => URL.canParse(url) && schemes.includes(new URL(url).protocol),
      allowPrivateHosts ? "must be an http or https URL" : "must be an https URL",
    );
}

/** Names are not resolved here: their answers can change, so each connection checks its own. */
export function assertPublic(url: string, allowPrivateHosts: boolean): void {
  const target = targetOf(url, allowPrivateHosts);
  if (target.kind === "refused") throw new ApiError(400, "WEBHOOK_URL_NOT_PUBLIC", target.reason);
}

export const webhookSecret = storableText.min(16).max(256);

/** An endpoint's own headers. Names come out in lower case. No error repeats a value. */
export const webhookHeaders = z.record(z.string(), z.string()).transform((given, context) => {
  const headers = new Map<string, string>();
  let bytes = 0;
  for (const [key, text] of Object.entries(given)) {
    const [name, value] = [key.trim().toLowerCase(), text.trim()];
    const message = headers.has(name) ? "is given twice" : problemOfHeader(name, value);
    if (message) context.addIssue({ code: "custom", path: [key], message });
    headers.set(name, value);
    bytes += name.length + value.length;
  }
  if (headers.size > MOST_HEADERS || bytes > MOST_HEADER_BYTES) {
    context.addIssue(
      `must be at most ${MOST_HEADERS} headers, of ${MOST_HEADER_BYTES} bytes in all`,
    );
  }
  return Object.fromEntries(headers);
});

function problemOfHeader(name: string, value: string): string | undefined {
  if (!HEADER_NAME.test(name)) return "is not a valid header name";
  if (TRANSPORT_HEADER.test(name)) return "describes the connection or the body, and cannot be set";
  if (SIGNING_HEADER.test(name)) return "is part of the signature, and cannot be set";
  if (!HEADER_VALUE.test(value)) return "must have a value of printable ASCII, on one line";
  return undefined;
}
