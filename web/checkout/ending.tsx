import { Link } from "wouter";
import { money, shortAddress } from "../../src/platform/words.ts";
import { every } from "../money/period.ts";
import { CopyField } from "../ui/copy.tsx";
import { nameOf } from "../ui/name.ts";
import { Outcome } from "../ui/outcome.tsx";
import type { Checkout } from "./query.ts";

function hasSucceeded({ status }: Checkout): boolean {
  return status === "active" || status === "completed";
}

export function isAnothers({ payer }: Checkout, own: string | undefined): boolean {
  return own !== undefined && payer !== null && payer !== own;
}

export function isOwnSuccess(checkout: Checkout, own: string | undefined): boolean {
  return hasSucceeded(checkout) && !isAnothers(checkout, own);
}

interface EndingProps {
  checkout: Checkout;
  /** The visitor's wallet, if it is known. Anyone with the link sees this page. */
  own: string | undefined;
  /** The hash of a payment from this browser that the order did not take. */
  uncounted?: string;
  /** This browser has started a schedule, which the order may not have taken. */
  hasScheduled: boolean;
}

export function Ending(props: EndingProps) {
  const { checkout, own, uncounted } = props;
  const name = nameOf(checkout.merchant);
  const isGood = isOwnSuccess(checkout, own) && !uncounted;
  const [title, text] = uncounted
    ? [
        "Your payment did not count",
        `It was sent, but this order could no longer take it. Do not pay again: show ${name} this transaction.`,
      ]
    : wording(props, name);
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
      {checkout.periodLedgers !== null && checkout.payer && !isAnothers(checkout, own) && (
        <Link href="/memberships">Manage your memberships</Link>
      )}
    </Outcome>
  );
}

function wording(props: EndingProps, name: string): [title: string, text: string] {
  const { checkout, own, hasScheduled } = props;
  const { status, periodSeconds, scheduleId, payer, jar, jarId, collecting } = checkout;
  const price = money(checkout.amountRaw);
  const wallet = `the wallet ${shortAddress(payer ?? "")}`;
  const leftover = "If its schedule is still among your memberships, cancel it there.";
  const unfinished = hasScheduled
    ? "its schedule did not count. Cancel that among your memberships, or anyone can collect it"
    : "no schedule was started";
  const paid = payer
    ? `The first payment of ${price} went through, from ${wallet}, but ${unfinished}.`
    : `Ask ${name} for a new link.`;

  if (own && hasSucceeded(checkout) && isAnothers(checkout, own)) {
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
  if (status === "pending") {
    // Its deadline has passed, and the server has yet to read the ledgers before it.
    return [
      "This checkout has closed",
      "If you finished in time, do not pay again: it shows here once this site has caught up with the network.",
    ];
  }
  return ["This checkout has expired", paid];
}
