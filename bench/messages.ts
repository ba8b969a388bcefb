import { on } from "node:events";
import type { Postgres } from "../scripts/postgres.ts";
import { startChild, stopChild, whileAlive } from "./harness/child.ts";
import { compare, whole } from "./harness/compare.ts";
import { addCreators } from "./harness/creators.ts";
import { ENDPOINTS } from "./harness/draining.ts";
import { addDeliveries } from "./harness/journal.ts";
import { addContacts, startProviders, type Providers } from "./harness/providers.ts";
import { countOf, emptyDatabase, expectCount, LEDGERBELL, setStage } from "./harness/stage.ts";

/** The providers answer at once, so this is what rendering, the SDKs and the journal cost. */
export async function messages(postgres: Postgres, scale: number): Promise<void> {
  const count = Math.ceil(2000 * scale);
  const stage = await setStage();
  for (const [channel, name] of [
    ["email", "mails"],
    ["sms", "texts"],
  ] as const) {
    const ours = async (): Promise<number> => {
      const providers = await startProviders();
      const DATABASE_URL = await emptyDatabase(postgres);
      const environment = { ...stage.environment, ...providers.settings, DATABASE_URL };
      await addCreators(environment, ENDPOINTS);
      await addContacts(environment, ENDPOINTS, channel);
      await addDeliveries(environment, { count, creators: ENDPOINTS });
      const server = startChild(LEDGERBELL, ["serve"], environment);
      const rate = await whileAlive(server, takenRate(providers[channel], count)).finally(() =>
        stopChild(server),
      );
      await providers.close();
      expectCount("were recorded", await countOf(environment, "attempts where success"), count);
      return rate;
    };
    await compare(`Sending ${whole(count)} ${name} to a local provider`, ours, []);
  }
  await stage.close();
}

async function takenRate({ arrivals }: Providers["email" | "sms"], count: number): Promise<number> {
  const messages = on(arrivals, "message", { signal: AbortSignal.timeout(60_000 + 20 * count) });
  await messages.next();
  const firstAt = performance.now();
  for (let taken = 1; taken < count; taken++) await messages.next();
  return (1000 * count) / (performance.now() - firstAt);
}
