import { problemSentence } from "../../src/platform/http/api-error.ts";
import type { components } from "./schema.d.ts";

type Problem = components["schemas"]["Error"]["error"];

/** A refusal by the API, or with status 0, a request that never reached it. */
export class ApiError extends Error {
  readonly status: number;
  readonly code: string;
  readonly fieldErrors: Record<string, string[]>;

  constructor(status: number, { code, message, fieldErrors = {} }: Problem) {
    const sentences = Object.entries(fieldErrors).flatMap(([field, problems]) =>
      problems.map((problem) => problemSentence(`The ${labelOf(field)}`, problem)),
    );
    super([...new Set(sentences)].join(" ") || message);
    this.status = status;
    this.code = code;
    this.fieldErrors = fieldErrors;
  }
}

/** The fields whose names in the API are not what a screen calls them. */
const LABELS: Record<string, string> = { slug: "name", url: "URL", amountRaw: "amount" };

function labelOf(field: string): string {
  return LABELS[field] ?? field.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase();
}

/** The invoice API's `error` is a sentence, and a proxy's page has none. */
export async function refusalIn(response: Response): Promise<ApiError> {
  const body = (await response.json().catch(() => ({}))) as { error?: Problem | string };
  const { error = `The server answered ${response.status}. Try again in a moment.` } = body;
  const problem = typeof error === "string" ? { code: "REFUSED", message: error } : error;
  return new ApiError(response.status, problem);
}

/** What the server found wrong with one field of a form. */
export function fieldError(error: Error | null, field: string): string | undefined {
  const [message] = (error instanceof ApiError && error.fieldErrors[field]) || [];
  return message && problemSentence("This", message);
}

/** Whether the name or id in a link means nothing, or is malformed. */
export function isBadLink(error: unknown): boolean {
  return error instanceof ApiError && [400, 404].includes(error.status);
}
