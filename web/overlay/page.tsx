import { useEffect, useState } from "react";
import { isTip, useLiveEvents } from "../api/live.ts";
import { Notice } from "../ui/states.tsx";
import { alertFor, Stage, testAlert, useAlerts } from "./alerts.tsx";
import { Arrivals } from "./arrivals.ts";
import { readOptions } from "./options.ts";
import styles from "./overlay.module.css";

const POLL_INTERVAL_MS = 10_000;

/** It is on air, so it shows no spinner and no passing fault: only alerts, or a wrong link. */
export default function OverlayPage({ params: { slug } }: { params: { slug: string } }) {
  const [options] = useState(() => readOptions(location.search));
  const [isKnown, setKnown] = useState(true);
  const alerts = useAlerts(options.seconds);
  const [arrivals] = useState(
    () =>
      new Arrivals(slug, (tip) => {
        if (BigInt(tip.amountRaw) >= options.minimum) alerts.add(alertFor(tip));
      }),
  );

  useLiveEvents(
    { slug },
    {
      onEvent(event) {
        if (isTip(event)) arrivals.hear(event);
        if (event.type === "overlay.test") alerts.add(testAlert(options));
      },
      onGap: () => void arrivals.catchUp(),
    },
  );
  useEffect(() => {
    const poll = () => void arrivals.catchUp().then(setKnown);
    poll();
    const timer = setInterval(poll, POLL_INTERVAL_MS);
    return () => clearInterval(timer);
  }, [arrivals]);

  return (
    <main className={styles.screen}>
      <h1 className="visually-hidden">Tip alerts</h1>
      {isKnown ? (
        <Stage alerts={alerts} options={options} />
      ) : (
        <Notice tone="bad">No creator is called {slug}. Copy the link from your dashboard.</Notice>
      )}
    </main>
  );
}
