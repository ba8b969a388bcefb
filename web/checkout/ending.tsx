import { Link } from "wouter";
import { money, shortAddress } from "../../src/platform/words.ts";
import { every } from "../money/period.ts";
import { CopyField } from "../ui/copy.tsx";
import { nameOf } from "../ui/name.ts";
import { Outcome } from "../ui/outcome.tsx";
import type { Checkout } from "./query.ts";

export function hasSucceeded({ status }: Checkout): boolean {
  return status === "active" || status === "completed";
}

interface EndingProps {
  checkout: Checkout;
  /** The visitor's wallet, if it is known. Anyone with the link sees this page. */
  own: string | undefined;
  /** The hash of a payment from this browser that the order did not take. */
  uncounted?: string;
}

export function Ending({ checkout, own, uncounted }: EndingProps) {
  const name = nameOf(checkout.merchant);
  const { payer } = checkout;
  const isAnothers = own !== undefined && payer !== null && payer !== own;
  const isGood = hasSucceeded(checkout) && !uncounted && !isAnothers;
  const [title, text] = uncounted
    ? [
        "Your payment did not count",
        `It was sent, but this order could no longer take it. Do not pay again: show ${name} this transaction.`,
      ]
    : wording(checkout, name, own);
  const returnUrl = isGood ? checkout.successUrl : checkout.cancelUrl;
  return (
    <Outcome title={title} isGood={isGood}>
      <p className="muted">{text}</p>
      {uncounted && <CopyField label="Transaction" text={uncounted} />}
      {returnUrl && (
        <a href={returnUrl} className={`button button-${isGood ? "primary" : "secondary"}`}>
          Return to {name}
        </a>
      )}
      {checkout.periodLedgers !== null && payer && !isAnothers && (
        <Link href="/memberships">Manage your memberships</Link>
      )}
    </Outcome>
  );
}

function wording(checkout: Checkout, name: string, own?: string): [title: string, text: string] {
  const { status, periodSeconds, scheduleId, payer, jar, jarId, collecting } = checkout;
  const price = money(checkout.amountRaw);
  const wallet = `the wallet ${shortAddress(payer ?? "")}`;
  const leftover = "If its schedule is still among your memberships, cancel it there.";
  const paid = payer
    ? `The first payment of ${price} went through, from ${wallet}, but no schedule was started.`
    : `Ask ${name} for a new link.`;

  if (hasSucceeded(checkout) && own !== undefined && own !== payer) {
    return [
      periodSeconds === null ? "Another wallet paid this" : "This is another wallet’s subscription",
      `It belongs to ${wallet}, and yours is ${shortAddress(own)}. For one of your own, ask ${name} for a new link.`,
    ];
  }
  if (periodSeconds !== null && status === "active") {
    const terms = `${price} ${every(periodSeconds)} from ${wallet}`;
    return [
      own === payer ? "You are subscribed" : "This subscription is active",
      collecting
        ? `${name} collects ${terms}.`
        : `${name} may collect ${terms}, though this site is not collecting now.`,
    ];
  }
  if (status === "completed") {
    return periodSeconds === null
      ? ["Payment complete", `${price} was paid to ${name} from ${wallet}.`]
      : ["All payments are made", `${name} collects nothing more. ${leftover}`];
  }
  if (scheduleId !== null) {
    const title = `This subscription ${status === "revoked" ? "was cancelled" : "has ended"}`;
    return [title, `${name} collects nothing more. ${leftover}`];
  }
  if (status === "revoked") return ["This checkout was cancelled", paid];
  if (status === "pending" && jar.status !== "verified") {
    return ["Payments are turned off", `The jar ${jarId} no longer belongs to ${name}. ${paid}`];
  }
  return ["This checkout has expired", paid];
}
