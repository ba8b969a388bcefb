import { useEffect, useState } from "react";
import { money, shortAddress } from "../../src/platform/words.ts";
import type { Tip } from "./arrivals.ts";
import { hasBlockedWord } from "./blocked-words.ts";
import type { OverlayOptions } from "./options.ts";
import styles from "./overlay.module.css";

const SAMPLE_AMOUNT = 50_000_000n;

export interface Alert {
  who: string;
  amountRaw: string;
  message: string;
}

export function alertFor({ from, amountRaw, message }: Tip): Alert {
  return { who: shortAddress(from), amountRaw, message };
}

export function testAlert({ minimum }: OverlayOptions, message = "This is a test alert."): Alert {
  const amount = minimum > SAMPLE_AMOUNT ? minimum : SAMPLE_AMOUNT;
  return { who: "A supporter", amountRaw: String(amount), message };
}

/** A queue of alerts, of which each is `current` for `seconds`. */
export function useAlerts(seconds: number) {
  const [{ waiting, played }, setQueue] = useState({ waiting: [] as Alert[], played: 0 });
  const [current] = waiting;
  useEffect(() => {
    if (!current) return;
    const timer = setTimeout(() => {
      setQueue((queue) => ({ waiting: queue.waiting.slice(1), played: queue.played + 1 }));
    }, seconds * 1000);
    return () => clearTimeout(timer);
  }, [current, seconds]);
  const add = (alert: Alert) =>
    setQueue((queue) => ({ ...queue, waiting: [...queue.waiting, alert] }));
  return { current, played, add };
}

interface StageProps {
  alerts: ReturnType<typeof useAlerts>;
  options: OverlayOptions;
}

export function Stage({ alerts: { current, played }, options }: StageProps) {
  const timing = { animationDelay: `0s, ${options.seconds - 0.4}s` };
  return (
    <div className={styles.stage} data-position={options.position} role="log" aria-label="Alerts">
      {current && (
        <div key={played} className={styles.alert} style={timing}>
          <p className={styles.headline}>
            {current.who} tipped <strong>{money(current.amountRaw)}</strong>
          </p>
          {current.message && !hasBlockedWord(current.message, options.blocked) && (
            <p dir="auto">{current.message}</p>
          )}
        </div>
      )}
    </div>
  );
}
