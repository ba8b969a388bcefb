import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useParams } from "wouter";
import { isTip, useLiveEvents } from "../api/live.ts";
import { Notice } from "../ui/states.tsx";
import { alertFor, Stage, testAlert, useAlerts } from "./alerts.tsx";
import { arrivals, readTips } from "./arrivals.ts";
import { readOptions } from "./options.ts";
import styles from "./overlay.module.css";

/** It is on air, so it shows no spinner and no passing fault: only alerts, or a wrong link. */
export default function OverlayPage() {
  const { slug } = useParams<{ slug: string }>();
  const start = useQuery({
    queryKey: ["public", "overlay", slug],
    queryFn: () => readTips(slug, { limit: 1 }),
    staleTime: Infinity,
    gcTime: 0,
  });
  return (
    <main className={styles.screen}>
      <h1 className="visually-hidden">Tip alerts</h1>
      {start.data && <LiveAlerts slug={slug} newest={start.data.tips[0]?.txHash} />}
      {start.error && (
        <Notice tone="bad">No creator is called {slug}. Copy the link from your dashboard.</Notice>
      )}
    </main>
  );
}

function LiveAlerts({ slug, newest }: { slug: string; newest: string | undefined }) {
  const [options] = useState(() => readOptions(location.search));
  const alerts = useAlerts(options.seconds, options.test ? [testAlert(options)] : []);
  const [tips] = useState(() =>
    arrivals(slug, newest, (tip) => {
      if (BigInt(tip.amountRaw) >= options.minimum) alerts.add(alertFor(tip));
    }),
  );
  useLiveEvents(
    { slug },
    { onEvent: (event) => isTip(event) && tips.hear(event), onGap: () => tips.catchUp() },
  );
  return <Stage alerts={alerts} options={options} />;
}
