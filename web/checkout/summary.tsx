import { money, shortAddress } from "../../src/platform/words.ts";
import { every } from "../money/period.ts";
import { Avatar } from "../ui/avatar.tsx";
import { Facts } from "../ui/facts.tsx";
import { nameOf } from "../ui/name.ts";
import { dateTime } from "../ui/time.tsx";
import styles from "./checkout.module.css";
import type { Checkout } from "./query.ts";

interface SummaryProps {
  checkout: Checkout;
  isOpen: boolean;
  payer: string | undefined;
}

export function Summary({ checkout, isOpen, payer }: SummaryProps) {
  const { merchant, amountRaw, periodSeconds, maxCharges, endsAt, expiresAt } = checkout;
  const { description, cancelUrl } = checkout;
  const name = nameOf(merchant);
  const recurs = periodSeconds !== null;
  const facts = {
    "Paid to": checkout.jarId,
    "Paid from": payer && shortAddress(payer),
    Payments: recurs && maxCharges && `${maxCharges} in all`,
    Ends: recurs && endsAt && dateTime(endsAt),
    "Open until": isOpen && expiresAt && dateTime(expiresAt),
    "Due today": isOpen && money(payer ? 0n : amountRaw),
  };
  return (
    <div className={styles.summary}>
      {isOpen && cancelUrl && (
        <a href={cancelUrl} className="small">
          <span aria-hidden>← </span>Back to {name}
        </a>
      )}
      <div className={styles.merchant}>
        <Avatar name={name} url={merchant.avatarUrl} />
        <h1>
          {recurs ? "Subscribe to" : "Pay"} <bdi>{name}</bdi>
        </h1>
      </div>
      <p className={styles.price}>
        <strong>{money(amountRaw)}</strong> {recurs && every(periodSeconds)}
      </p>
      {description && <p dir="auto">{description}</p>}
      <Facts of={facts} layout="down" />
    </div>
  );
}
