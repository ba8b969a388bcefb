import { type ReactNode, useEffect, useRef } from "react";
import { config } from "../app/config.ts";
import { Button } from "../ui/button.tsx";
import styles from "./tip.module.css";

const EXPLORER_NETWORKS: Record<string, string> = { mainnet: "public", testnet: "testnet" };

export function Thanks(props: { hash: string; onAgain: () => void; children: ReactNode }) {
  const heading = useRef<HTMLHeadingElement>(null);
  // The button that had the focus has gone with the form.
  useEffect(() => heading.current?.focus(), []);
  const network = EXPLORER_NETWORKS[config.network.name];
  return (
    <div className={styles.thanks}>
      <span className={styles.tick} aria-hidden>
        ✓
      </span>
      <h3 ref={heading} tabIndex={-1}>
        Thank you!
      </h3>
      <p className="muted">{props.children}</p>
      {network && (
        <a
          href={`https://stellar.expert/explorer/${network}/tx/${props.hash}`}
          target="_blank"
          rel="noreferrer"
        >
          See the transaction
        </a>
      )}
      <Button onClick={props.onAgain}>Send another</Button>
    </div>
  );
}
