import type { Postgres } from "../scripts/postgres.ts";
import type { Environment } from "../src/platform/config/settings.ts";
import { compare, whole } from "./harness/compare.ts";
import { drainRate, ENDPOINTS, loopRate, setUp, WEBHOOKS } from "./harness/draining.ts";
import { addDeliveries, tallyDeliveries } from "./harness/journal.ts";
import { startReceiver } from "./harness/receiver.ts";
import { onServer, setStage } from "./harness/stage.ts";

interface Variant {
  title: string;
  creators?: number;
  tls?: boolean;
  history?: number;
  settings?: Environment;
}

export async function drainVariants(postgres: Postgres, scale: number): Promise<void> {
  const count = Math.ceil(WEBHOOKS * scale);
  const history = Math.ceil(1_000_000 * scale);
  const variants: Variant[] = [
    {
      title: "to 1 endpoint, with its cap raised to 2,048",
      creators: 1,
      settings: { WEBHOOK_ENDPOINT_CONCURRENCY: "2048" },
    },
    { title: "to 10,000 endpoints", creators: 10_000 },
    { title: "over TLS", tls: true },
    { title: `after ${whole(history)} earlier deliveries`, history },
  ];

  const stage = await setStage();
  for (const { title, creators = ENDPOINTS, tls, history, settings } of variants) {
    const backlog = { receiver: await startReceiver({ tls }), count, creators };
    // The rounds share a database, so that the history is written once.
    const environment = { ...(await setUp(stage, onServer(postgres), backlog)), ...settings };
    if (history) await addDeliveries(environment, { count: history, creators }, "delivered");
    await tallyDeliveries(environment);
    await compare(
      `Draining ${whole(count)} webhooks ${title}`,
      () => drainRate(environment, backlog),
      [{ name: "bare undici loop", run: () => loopRate("bare-loop", backlog), target: 0.5 }],
    );
    backlog.receiver.close();
  }
  await stage.close();
}
