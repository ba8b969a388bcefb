import { Link } from "wouter";
import { money } from "../../src/platform/words.ts";
import { every } from "../money/period.ts";
import { CopyField } from "../ui/copy.tsx";
import { nameOf } from "../ui/name.ts";
import { Outcome } from "../ui/outcome.tsx";
import type { Checkout } from "./query.ts";

export function hasSucceeded({ status }: Checkout): boolean {
  return status === "active" || status === "completed";
}

/** `uncounted` is the hash of a payment from this browser that the order did not take. */
export function Ending({ checkout, uncounted }: { checkout: Checkout; uncounted?: string }) {
  const name = nameOf(checkout.merchant);
  const isGood = hasSucceeded(checkout) && !uncounted;
  const [title, text] = uncounted
    ? [
        "Your payment did not count",
        `It was sent, but this order could no longer take it. Do not pay again: show ${name} this transaction.`,
      ]
    : wording(checkout, name);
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
      {checkout.periodLedgers !== null && checkout.payer && (
        <Link href="/memberships">Manage your memberships</Link>
      )}
    </Outcome>
  );
}

function wording(checkout: Checkout, name: string): [title: string, text: string] {
  const { status, periodSeconds, scheduleId, payer, jar, jarId } = checkout;
  const price = money(checkout.amountRaw);
  const leftover = "If its schedule is still among your memberships, cancel it there.";
  const paid = payer
    ? `The first payment of ${price} went through, but no schedule was started.`
    : `Ask ${name} for a new link.`;

  if (periodSeconds !== null && status === "active") {
    return ["You are subscribed", `${name} collects ${price} ${every(periodSeconds)}.`];
  }
  if (status === "completed") {
    return periodSeconds === null
      ? ["Payment complete", `${price} was paid to ${name}.`]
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
