import { afterAll, beforeAll, expect, it } from "vitest";
import { startApp } from "../support/app.ts";

const METRICS_TOKEN = "the-token-of-prometheus";

let app;
beforeAll(async () => {
  app = await startApp({ METRICS_ENABLED: "true", METRICS_TOKEN });
});
afterAll(() => app.close());

const scrape = (token) => app.request("GET", "/metrics", { root: true, token });

it("asks for its token", async () => {
  expect(await scrape()).toMatchObject({ status: 401, body: { error: "Unauthorized" } });
  expect(await scrape("guess")).toMatchObject({ status: 403, body: { error: "Forbidden" } });
});

it("serves Novatip's metrics under their names, the queue's, and Node's own", async () => {
  const { text, headers } = await scrape(METRICS_TOKEN);
  expect(headers["content-type"]).toBe("text/plain; version=0.0.4; charset=utf-8");
  const types = [...text.matchAll(/^# TYPE (\S+) (\S+)$/gm)].map((match) => match.slice(1));
  expect(Object.fromEntries(types)).toMatchObject({
    novatip_indexer_cursor_ledger: "gauge",
    novatip_indexer_lag_ledgers: "gauge",
    novatip_indexer_last_successful_poll_timestamp: "gauge",
    novatip_tips_indexed_total: "counter",
    novatip_webhook_decrypt_errors_total: "counter",
    novatip_webhook_deliveries_total: "counter",
    novatip_webhook_delivery_duration_seconds: "histogram",
    novatip_http_requests_total: "counter",
    novatip_http_request_duration_seconds: "histogram",
    ledgerbell_queue_depth: "gauge",
    ledgerbell_oldest_due_delivery_age_seconds: "gauge",
    process_resident_memory_bytes: "gauge",
    nodejs_eventloop_lag_seconds: "gauge",
  });
});

it("labels requests by route template, never by path", async () => {
  for (const path of ["/webhooks/a/deliveries", "/webhooks/b/deliveries", "/nowhere"]) {
    await app.request("GET", path);
  }
  const { text } = await scrape(METRICS_TOKEN);
  const matched = 'method="GET",route="/api/v1/webhooks/:id/deliveries",status="401"';
  const unmatched = 'method="GET",route="unmatched_route",status="404"';
  expect(text).toContain(`novatip_http_requests_total{${matched}} 2`);
  expect(text).toContain(`novatip_http_requests_total{${unmatched}} 1`);

  const bounds = text.matchAll(new RegExp(`seconds_bucket\\{le="([^"]+)",${matched}`, "g"));
  expect([...bounds].map(([, bound]) => bound).join(" ")).toBe(
    "0.005 0.01 0.025 0.05 0.1 0.25 0.5 1 2.5 5 +Inf",
  );
});
