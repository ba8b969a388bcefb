import type { ReactNode } from "react";
import { money, shortAddress } from "../../../src/platform/words.ts";
import type { Answer } from "../../api/client.ts";
import { WalletAvatar } from "../../ui/avatar.tsx";
import { Badge, Empty } from "../../ui/states.tsx";
import { Time } from "../../ui/time.tsx";
import styles from "../dashboard.module.css";

export type Tip = Answer<"/api/v1/analytics/recent">["tips"][number];

/** What a checkout writes in place of a message. */
const REFERENCE = /^ref_[0-9a-f]{24}$/;

interface TipListProps {
  tips: Tip[];
  /** A list that can hide messages also shows the hidden ones. */
  hideButton?: (tip: Tip) => ReactNode;
}

export function TipList({ tips, hideButton }: TipListProps) {
  if (tips.length === 0) {
    return <Empty title="No tips yet">Share your link. Each tip appears here as it arrives.</Empty>;
  }
  return (
    <ol className={styles.feed} aria-label="Tips">
      {tips.map((tip) => {
        const { id, fromAddress, amount, message, messageHidden, ledgerAt } = tip;
        const isReference = REFERENCE.test(message);
        return (
          <li key={id}>
            <WalletAvatar address={fromAddress} />
            <div>
              <p>
                {messageHidden && <Badge tone="warning">Hidden</Badge>}{" "}
                {isReference && <span className="muted">Checkout </span>}
                {(!messageHidden || hideButton) &&
                  (isReference ? <code>{message}</code> : <bdi>{message}</bdi>)}
              </p>
              <p className="muted small">
                <span title={fromAddress}>{shortAddress(fromAddress)}</span> ·{" "}
                <Time at={ledgerAt} />
              </p>
            </div>
            <span className={styles.ending}>
              {message && !isReference && hideButton?.(tip)}
              <strong>{money(amount)}</strong>
            </span>
          </li>
        );
      })}
    </ol>
  );
}
