import { Gauge, type Registry } from "prom-client";

type AddGauge<State> = (name: string, help: string, read: (state: State) => number) => void;

/** Gauges of a state that is in the database, so that every process reports the same. */
export function storedGauges<State>(
  registry: Registry,
  load: () => Promise<State | undefined>,
): AddGauge<State> {
  let known: State | undefined;
  /** The gauges of one scrape share it. */
  let loading: Promise<void> | undefined;

  async function refresh(): Promise<void> {
    // Without the database, the last state stands; the scrape must not fail.
    known = await load().catch(() => known);
    loading = undefined;
  }

  return (name, help, read) => {
    new Gauge({
      name,
      help,
      registers: [registry],
      async collect() {
        await (loading ??= refresh());
        if (known) this.set(read(known));
      },
    });
  };
}
