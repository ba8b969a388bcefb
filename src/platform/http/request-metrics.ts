import { Counter, Histogram, type Registry } from "prom-client";
import { SECOND } from "../clock.ts";
import type { Server } from "./server.ts";

/** The names are Novatip's, so that its dashboards and alerts keep working. */
export function measureRequests(server: Server, registry: Registry): void {
  const common = { labelNames: ["method", "route", "status"], registers: [registry] };
  const requests = new Counter({
    name: "novatip_http_requests_total",
    help: "HTTP requests answered.",
    ...common,
  });
  const duration = new Histogram({
    name: "novatip_http_request_duration_seconds",
    help: "How long HTTP requests took.",
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5],
    ...common,
  });

  server.addHook("onResponse", (request, reply, done) => {
    const labels = {
      method: request.method,
      // The template, never the path: callers could make series without end.
      route: request.routeOptions.url ?? "unmatched_route",
      status: reply.statusCode,
    };
    requests.inc(labels);
    duration.observe(labels, reply.elapsedTime / SECOND);
    done();
  });
}
