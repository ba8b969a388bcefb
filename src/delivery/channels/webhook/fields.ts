import type { z } from "zod";
import { ApiError } from "../../../platform/http/api-error.ts";
import { storableText } from "../../../platform/http/fields.ts";
import { targetOf } from "./target.ts";

const LONGEST_URL = 2048;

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
