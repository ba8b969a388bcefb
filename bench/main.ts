import { availableParallelism, cpus } from "node:os";
import { startPostgres, type Postgres } from "../scripts/postgres.ts";
import { billing } from "./billing.ts";
import { delivery } from "./delivery.ts";
import { embedded } from "./embedded.ts";
import { importing } from "./import.ts";
import { indexing } from "./indexing.ts";
import { invoices } from "./invoices.ts";
import { latency } from "./latency.ts";
import { ledger } from "./ledger.ts";
import { memory } from "./memory.ts";
import { messages } from "./messages.ts";
import { operations } from "./operations.ts";
import { publicRoutes } from "./public.ts";
import { reads } from "./reads.ts";
import { start } from "./start.ts";
import { websocket } from "./websocket.ts";

/** `scale` multiplies the size of the work, to show whether time and memory follow it. */
type Benchmark = (postgres: Postgres, scale: number) => Promise<void>;

const benchmarks: Record<string, Benchmark> = {
  delivery,
  import: importing,
  indexing,
  latency,
  ledger,
  public: publicRoutes,
  start,
  embedded,
  billing,
  invoices,
  reads,
  websocket,
  messages,
  operations,
  memory,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);
const chosen = names.map((name) => {
  const benchmark = benchmarks[name];
  if (benchmark) return benchmark;
  console.error(
    `There is no benchmark "${name}". Choose from: ${Object.keys(benchmarks).join(", ")}.`,
  );
  process.exit(1);
});

// PostgreSQL's own defaults, with fsync and synchronous commits on.
const postgres = await startPostgres();
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => void postgres.stop().finally(() => process.exit(130)));
}
try {
  console.log(
    `${availableParallelism()} cores (${cpus()[0]?.model ?? ""}), Node ${process.version}`,
  );
  for (const benchmark of chosen) await benchmark(postgres, Number(process.env.BENCH_SCALE ?? 1));
} finally {
  await postgres.stop();
}
