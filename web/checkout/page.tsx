import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { isBadLink } from "../api/error.ts";
import { NotFound } from "../app/not-found.tsx";
import { Frame } from "../app/page.tsx";
import { Card } from "../ui/card.tsx";
import { nameOf } from "../ui/name.ts";
import { Loaded } from "../ui/states.tsx";
import styles from "./checkout.module.css";
import { Ending, hasSucceeded } from "./ending.tsx";
import { receiptOf, useProgress } from "./progress.ts";
import { type Checkout, checkoutQuery, planOf, POLL_INTERVAL_MS } from "./query.ts";
import { nextStage, Signing } from "./signing.tsx";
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
  const { status, nextStep, payer, followedLedger, successUrl } = checkout;
  const { pay } = useProgress(checkout.id);
  const payment = receiptOf(pay);
  const isJudged = status !== "pending" || (payment?.ledger ?? Infinity) <= followedLedger;
  const isUncounted = payment !== undefined && isJudged && payment.address !== payer;
  // A payment that is on its way may still be in time, so this is no moment to say "expired".
  const isOpen = !isUncounted && (nextStep !== null || (pay !== undefined && !isJudged));

  // Whoever comes back to a paid order has come to look at it.
  const [wasPending] = useState(status === "pending");
  const returnTo = wasPending && hasSucceeded(checkout) && !isUncounted ? successUrl : null;
  useEffect(() => {
    if (returnTo === null) return;
    const timer = setTimeout(() => location.assign(returnTo), RETURN_DELAY_MS);
    return () => clearTimeout(timer);
  }, [returnTo]);

  return (
    <div className={styles.columns}>
      <Summary checkout={checkout} isOpen={isOpen} payer={payer ?? payment?.address} />
      {!isOpen ? (
        <Card>
          <Ending checkout={checkout} uncounted={isUncounted ? payment.hash : undefined} />
        </Card>
      ) : (
        <Card
          title={
            checkout.periodLedgers === null ? "Pay with your wallet" : "Subscribe in three steps"
          }
        >
          <Signing plan={planOf(checkout)} />
          <p className="muted small">
            You pay in USDC on Stellar, straight from your wallet. Each signature costs a small
            network fee in XLM.
          </p>
        </Card>
      )}
    </div>
  );
}
