import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { shortAddress } from "../../src/platform/words.ts";
import { isBadLink } from "../api/error.ts";
import { useOwnAddress } from "../api/session.ts";
import { NotFound } from "../app/not-found.tsx";
import { Frame } from "../app/page.tsx";
import { Card } from "../ui/card.tsx";
import { nameOf } from "../ui/name.ts";
import { Loaded, Notice } from "../ui/states.tsx";
import type { Receipt } from "../wallet/use-transaction.ts";
import styles from "./checkout.module.css";
import { Ending, isAnothers, isOwnSuccess } from "./ending.tsx";
import { nextStage, usePayment, useProgress } from "./progress.ts";
import { type Checkout, checkoutQuery, planOf, POLL_INTERVAL_MS } from "./query.ts";
import { Signing } from "./signing.tsx";
import { Summary } from "./summary.tsx";

const IDLE_POLL_INTERVAL_MS = 10_000;
/** Long enough to read that it went through. */
const RETURN_DELAY_MS = 2500;

export default function CheckoutPage({ params: { id } }: { params: { id: string } }) {
  const progress = useProgress(id.toLowerCase());
  const checkout = useQuery({
    ...checkoutQuery(id),
    refetchInterval({ state: { data } }) {
      if (data?.status !== "pending") return false;
      return nextStage(planOf(data), progress) ? IDLE_POLL_INTERVAL_MS : POLL_INTERVAL_MS;
    },
  });
  const { error, data } = checkout;
  if (isBadLink(error)) return <NotFound />;
  return (
    <Frame title={data ? `Pay ${nameOf(data.merchant)}` : "Checkout"} width="medium">
      {!data && <h1 className="visually-hidden">Checkout</h1>}
      <Loaded query={checkout}>{(loaded) => <Order key={loaded.id} checkout={loaded} />}</Loaded>
    </Frame>
  );
}

function Order({ checkout }: { checkout: Checkout }) {
  const { status, nextStep, payer, jar, followedLedger, successUrl } = checkout;
  const payment = usePayment(planOf(checkout));
  const { pay, schedule } = payment.progress;
  const isUnread = (receipt?: Receipt) =>
    status === "pending" && receipt !== undefined && receipt.ledger > followedLedger;
  // An unpaid order outlives its deadline while the server looks for ledgers that it has missed.
  const isUndecided =
    status === "pending" && nextStep === null && payer === null && jar.status === "verified";
  const isUncounted = pay !== undefined && !isUnread(pay) && !isUndecided && pay.address !== payer;
  // What is on its way may still be in time, so this is no moment to say "expired" or "cancelled".
  const isOnItsWay = payment.transaction.note !== undefined || isUnread(pay) || isUnread(schedule);
  const isOpen = isOnItsWay || (!isUncounted && nextStep !== null);
  const own = useOwnAddress() ?? pay?.address;

  // Whoever comes back to a paid order has come to look at it.
  const [wasPending] = useState(status === "pending");
  const isPaid = isOwnSuccess(checkout, own) && !isOpen && !isUncounted;
  const returnTo = wasPending && isPaid ? successUrl : null;
  useEffect(() => {
    if (returnTo === null) return;
    const timer = setTimeout(() => location.assign(returnTo), RETURN_DELAY_MS);
    return () => clearTimeout(timer);
  }, [returnTo]);

  return (
    <div className={styles.columns}>
      <Summary checkout={checkout} isOpen={isOpen} payer={payment.payer} />
      {!isOpen ? (
        <Card>
          <Ending
            checkout={checkout}
            own={own}
            uncounted={isUncounted ? pay.hash : undefined}
            hasScheduled={schedule !== undefined}
          />
        </Card>
      ) : (
        <Card
          title={
            checkout.periodLedgers === null ? "Pay with your wallet" : "Subscribe in three steps"
          }
        >
          {payer && isAnothers(checkout, own) && (
            <Notice tone="warning">
              The wallet {shortAddress(payer)} began this subscription, and only it can finish it.
            </Notice>
          )}
          {checkout.collecting === false && (
            <Notice tone="warning">
              This site is not collecting subscriptions now. You pay the first payment today, and
              later ones are taken only when someone collects them. Ask {nameOf(checkout.merchant)}{" "}
              before you subscribe.
            </Notice>
          )}
          <Signing payment={payment} />
          <p className="muted small">
            You pay in USDC on Stellar, straight from your wallet. You see the network’s fee, in
            XLM, before you sign.
          </p>
        </Card>
      )}
    </div>
  );
}
