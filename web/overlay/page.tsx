import { useEffect, useState } from "react";
import { isModeration, isTip, useLiveEvents } from "../api/live.ts";
import { useStore } from "../app/store.ts";
import { Notice } from "../ui/states.tsx";
import { readOptions } from "./options.ts";
import styles from "./overlay.module.css";
import { Player } from "./player.ts";
import { Stage, testAlert } from "./stage.tsx";

const POLL_INTERVAL_MS = 10_000;

/** It is on air, so it shows no spinner and no passing fault: only alerts, or a wrong link. */
export default function OverlayPage({ params: { slug } }: { params: { slug: string } }) {
  const [options] = useState(() => readOptions(location.search));
  const [isKnown, setKnown] = useState(true);
  const [player] = useState(() => new Player(slug, options));
  const onAir = useStore(player.onAir);

  useLiveEvents(
    { slug },
    {
      onEvent(event) {
        if (isTip(event)) player.arrivals.hear(event);
        if (isModeration(event) && event.messageHidden) player.arrivals.hearHidden(event.tipId);
        if (event.type === "overlay.test") player.add(testAlert(options));
      },
      onGap: () => void player.catchUp(),
    },
  );
  useEffect(() => {
    const poll = () => void player.catchUp().then(setKnown);
    poll();
    const timer = setInterval(poll, POLL_INTERVAL_MS);
    return () => clearInterval(timer);
  }, [player]);

  return (
    <main id="overlay" className={styles.screen}>
      <h1 className="visually-hidden">Tip alerts</h1>
      {isKnown ? (
        <Stage onAir={onAir} options={options} />
      ) : (
        <Notice tone="bad">No creator is called {slug}. Copy the link from your dashboard.</Notice>
      )}
    </main>
  );
}
