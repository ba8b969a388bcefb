import { count, money, shortAddress } from "../../src/platform/words.ts";
import { hasBlockedWord } from "./blocked-words.ts";
import type { OverlayOptions } from "./options.ts";
import styles from "./overlay.module.css";
import type { Alert } from "./queue.ts";

const SAMPLE_AMOUNT = 50_000_000n;
/** Characters. A longer message is set smaller, so that all of it fits. */
const LONG_MESSAGE = 140;

export function testAlert({ minimum }: OverlayOptions, message = "This is a test alert."): Alert {
  const amount = minimum > SAMPLE_AMOUNT ? minimum : SAMPLE_AMOUNT;
  return { kind: "test", amountRaw: String(amount), message };
}

function headline(alert: Alert): string {
  if (alert.kind === "rest") return `${count(alert.tips, "more tip")}, worth`;
  return `${alert.kind === "tip" ? shortAddress(alert.from) : "A supporter"} tipped`;
}

interface StageProps {
  /** A new `turn` plays the animation again. */
  onAir: { alert: Alert; turn: number } | undefined;
  options: OverlayOptions;
}

export function Stage({ onAir, options }: StageProps) {
  const timing = { animationDelay: `0s, ${options.seconds - 0.4}s` };
  const message = onAir && "message" in onAir.alert ? onAir.alert.message : "";
  return (
    <div className={styles.stage} data-position={options.position} role="log" aria-label="Alerts">
      {onAir && (
        <div key={onAir.turn} className={styles.alert} style={timing}>
          <p className={styles.headline}>
            {headline(onAir.alert)} <strong>{money(onAir.alert.amountRaw)}</strong>
          </p>
          {message && !hasBlockedWord(message, options.blocked) && (
            <p dir="auto" className={styles.message} data-long={message.length > LONG_MESSAGE}>
              {message}
            </p>
          )}
        </div>
      )}
    </div>
  );
}
