import { request } from "undici";
import { version } from "../../../platform/version.ts";

export interface ProviderAnswer {
  /** 0 if none came. */
  status: number;
  json: unknown;
  /** Continues a sentence that begins with the provider's name. Its own words may quote a key. */
  summary: string;
}

/** A GET, so it cannot send anything. */
export async function askProvider(
  url: string,
  authorization: string,
  timeoutMs: number,
): Promise<ProviderAnswer> {
  const signal = AbortSignal.timeout(timeoutMs);
  const headers = { authorization, "user-agent": `ledgerbell/${version}` };
  try {
    const { statusCode: status, body } = await request(url, { headers, signal });
    const json = await body.json().catch(() => undefined);
    return { status, json, summary: `answered HTTP ${status}` };
  } catch (error) {
    const { code = "no error code" } = error as NodeJS.ErrnoException;
    const summary = signal.aborted
      ? `did not answer within ${timeoutMs} ms`
      : `could not be reached (${code})`;
    return { status: 0, json: undefined, summary };
  }
}
