import type { Postgres } from "../scripts/postgres.ts";
import { compare, whole } from "./harness/compare.ts";
import { drainRate, ENDPOINTS, setUp, WEBHOOKS } from "./harness/draining.ts";
import { startReceiver } from "./harness/receiver.ts";
import { embeddedStore, onServer, setStage, type Store } from "./harness/stage.ts";
import { playTips } from "./harness/tips.ts";
import { indexingRate, TIPS } from "./indexing.ts";

/** Half the work of `delivery` and `indexing`, beside the same on a PostgreSQL server. */
export async function embedded(postgres: Postgres, scale: number): Promise<void> {
  const onBoth = (title: string, rateOn: (store: Store) => Promise<number>): Promise<unknown> =>
    compare(`${title}, on the embedded database`, () => rateOn(embeddedStore), [
      { name: "the same on PostgreSQL", run: () => rateOn(onServer(postgres)) },
    ]);
  const [stage, receiver] = [await setStage(), await startReceiver()];

  const backlog = { receiver, count: Math.ceil((WEBHOOKS / 2) * scale), creators: ENDPOINTS };
  await onBoth(`Draining ${whole(backlog.count)} webhooks`, async (store) =>
    drainRate(await setUp(stage, store, backlog), backlog),
  );
  receiver.close();

  const tips = Math.ceil((TIPS / 2) * scale);
  playTips(stage, tips);
  await onBoth(`Indexing ${whole(tips)} map-shaped tips`, (store) =>
    indexingRate(stage, store, tips),
  );
  await stage.close();
}
