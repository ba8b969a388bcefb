import type { ChildProcess } from "node:child_process";
import { request } from "undici";
import type { Environment } from "../../src/platform/config/settings.ts";
import { stopChild } from "../harness/child.ts";
import { addCreators, addEndpoints, sessionOf, slugOf, walletOf } from "../harness/creators.ts";
import { addHistories } from "../harness/histories.ts";
import { addDeliveries, tallyDeliveries } from "../harness/journal.ts";
import { startServer } from "../harness/server.ts";
import { query as runSql } from "../harness/stage.ts";

/** What a call has besides the site's defaults. */
export interface Call {
  token?: string;
  params?: Record<string, string>;
  query?: Record<string, string>;
  body?: object;
}

/** For each route, how to make its `n`th call. What that takes is not timed. */
export type Routes = Record<string, (site: Site, n: number) => Call | Promise<Call>>;

const BUSY_CREATORS = 100;
const OPERATORS = /^\/api\/(admin|invoices)/;
const SLUG = slugOf(0);

/** A server over `rows` settled deliveries, a fifth as many tips, and a fiftieth as many creators. */
export class Site {
  readonly environment: Environment;
  readonly receiverUrl: string;
  /** What a path names unless its call says otherwise: the creator with the tips, and their ids. */
  readonly params: Record<string, string> = { slug: SLUG, address: walletOf(SLUG) };
  #running: { server: ChildProcess; origin: string } | undefined;
  readonly #session: string;

  constructor(environment: Environment, receiverUrl: string) {
    this.environment = environment;
    this.receiverUrl = receiverUrl;
    this.#session = this.sessionOf(SLUG);
  }

  async open(rows: number): Promise<void> {
    const { environment } = this;
    const creators = Math.max(BUSY_CREATORS, Math.ceil(rows / 50));
    await addCreators(environment, creators);
    await runSql(
      environment.DATABASE_URL ?? "",
      `insert into jars (id, owner, event_id, past_owners, splits_since)
       select jar_id, wallet, '', '[]', '' from creators`,
    );
    await addHistories(environment, [{ slug: SLUG, tips: Math.ceil(rows / 5) }]);
    await addEndpoints(environment, creators, "webhook", () => this.receiverUrl);
    for (const [state, share] of [
      ["delivered", 0.8],
      ["failed", 0.2],
    ] as const) {
      const count = Math.ceil(rows * share);
      await addDeliveries(environment, { count, creators: BUSY_CREATORS }, state);
    }
    await tallyDeliveries(environment);
    // No worker, or what one route queues would be sent while the next is timed.
    this.#running = await startServer(environment, ["serve", "--role", "api"]);
    this.params.tipId = await this.firstId("GET /api/v1/analytics/recent");
    this.params.id = await this.firstId("GET /api/v1/webhooks");
    this.params.deliveryId = await this.firstId("GET /api/v1/webhooks/{id}/deliveries");
  }

  async close(): Promise<void> {
    if (this.#running) await stopChild(this.#running.server);
  }

  sessionOf(slug: string): string {
    return sessionOf(this.environment, slug);
  }

  /** `route` is a method and a path of the OpenAPI document. Rejects unless it succeeds. */
  async send(route: string, { token, params, query, body }: Call = {}): Promise<string> {
    const [method = "", template = ""] = route.split(" ");
    const values = { ...this.params, ...params };
    const path = template.replace(/\{(\w+)\}/g, (_, name: string) => values[name] ?? name);
    token ??= OPERATORS.test(path) ? this.environment.ADMIN_TOKEN : this.#session;
    const answer = await request(`${this.#running?.origin}${path}`, {
      method,
      query,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: body && JSON.stringify(body),
    });
    const text = await answer.body.text();
    if (answer.statusCode < 300) return text;
    throw new Error(`${route} answered ${answer.statusCode}: ${text.slice(0, 120)}`);
  }

  async json<Answer>(route: string, call?: Call): Promise<Answer> {
    return JSON.parse(await this.send(route, call)) as Answer;
  }

  /** The id of the first item in the list that a route answers. */
  async firstId(route: string, call?: Call): Promise<string> {
    const fields = Object.values(await this.json<Record<string, { id: string }[]>>(route, call));
    return String(fields.find((field) => Array.isArray(field))?.[0]?.id);
  }
}
