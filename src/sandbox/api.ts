import { z } from "zod";
import { ApiError } from "../platform/http/api-error.ts";

const refusal = z.object({
  error: z.union([
    z.object({ code: z.string(), message: z.string() }),
    // The invoice routes give no code.
    z.string().transform((message) => ({ code: "", message })),
  ]),
});

/** The product's public API, which is all that the sandbox knows of the product. */
export class Api {
  readonly url: string;
  readonly token: string | undefined;

  constructor(url: string, token?: string) {
    this.url = url;
    this.token = token;
  }

  /** Another part of the same server, or the same part as someone else. */
  at(path: string, token = this.token): Api {
    return new Api(new URL(path, this.url).href, token);
  }

  get<Answer>(path: string, answer: z.ZodType<Answer>): Promise<Answer> {
    return this.#call(path, { method: "GET" }, answer);
  }

  post<Answer>(path: string, body: object, answer: z.ZodType<Answer>): Promise<Answer> {
    return this.#call(path, { method: "POST", body: JSON.stringify(body) }, answer);
  }

  patch<Answer>(path: string, body: object, answer: z.ZodType<Answer>): Promise<Answer> {
    return this.#call(path, { method: "PATCH", body: JSON.stringify(body) }, answer);
  }

  async #call<Answer>(path: string, init: RequestInit, answer: z.ZodType<Answer>): Promise<Answer> {
    const headers = {
      "content-type": "application/json",
      ...(this.token !== undefined && { authorization: `Bearer ${this.token}` }),
    };
    const response = await fetch(this.url + path, { ...init, headers });
    const body = await response.json();
    if (response.ok) return answer.parse(body);
    const { code, message } = refusal.parse(body).error;
    throw new ApiError(response.status, code, message);
  }
}
